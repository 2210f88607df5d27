#include "app/cli/output_paths.h"

#include "core/base/files.h"
#include "core/store/run_file.h"

#include <QObject>

namespace kneepoint {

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
    QStringList taken = inputs;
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
        if (std::ranges::any_of(
                taken, [&](const QString& other) { return !other.isEmpty() && same_file(*output, other); })) {
            return bad_input(
                QObject::tr(
                    "%1 is named twice, and would be overwritten. Give each output a name of its own.")
                    .arg(*output));
        }
        taken << *output;
    }
    return {};
}

} // namespace kneepoint
