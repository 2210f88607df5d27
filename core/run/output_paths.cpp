#include "core/run/output_paths.h"

#include "core/base/files.h"
#include "core/cluster/bus.h"
#include "core/plan/plan_texts.h"
#include "core/store/run_file.h"

#include <QObject>

namespace kneepoint {

QStringList files_read_by(Plan plan) {
    QStringList files;
    visit_paths(plan, [&](const QString& path) { files << path; });
    return files;
}

QStringList files_read_by(const NatsOptions& nats) {
    return {nats.token_file, nats.credentials_file, nats.ca_file, nats.cert_file, nats.key_file};
}

Result<> check_outputs(const QStringList& inputs, std::vector<std::optional<QString>> outputs,
                       const std::optional<QString>& run_output) {
    for (const auto& output : outputs) {
        if (output && looks_like_run_file(*output)) {
            return bad_input(
                QObject::tr(
                    "%1 is a stored run or another database, so it is left alone. Choose another name.")
                    .arg(*output));
        }
    }
    QStringList taken;
    outputs.push_back(run_output);
    for (const auto& output : outputs) {
        if (!output) {
            continue;
        }
        if (output->isEmpty() || *output == "-") {
            return bad_input(
                QObject::tr("An output needs a file name, not \"%1\". For standard output, use --json.")
                    .arg(*output));
        }
        if (auto writable = check_writable(*output); !writable) {
            return writable;
        }
        const auto is_this = [&](const QString& other) {
            return !other.isEmpty() && same_file(*output, other);
        };
        if (const auto input = std::ranges::find_if(inputs, is_this); input != inputs.end()) {
            return bad_input(
                QObject::tr(
                    "Writing %1 would overwrite the input %2, so it is left alone. Choose another name.")
                    .arg(*output, *input));
        }
        if (std::ranges::any_of(taken, is_this)) {
            return bad_input(
                QObject::tr(
                    "%1 is named twice, and would be overwritten. Give each output a name of its own.")
                    .arg(*output));
        }
        taken << *output;
    }
    return run_output ? check_replaceable(*run_output) : Result<>();
}

} // namespace kneepoint
