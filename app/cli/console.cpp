#include "app/cli/console.h"

#include "core/base/files.h"
#include "core/compare/comparison.h"
#include "core/platform/system.h"
#include "core/store/run_file.h"

#include <QJsonDocument>
#include <QObject>

namespace kneepoint {
namespace {

bool put(const QString& text, std::FILE* stream) {
    return std::fputs(text.toUtf8().constData(), stream) >= 0 && std::fflush(stream) == 0;
}

} // namespace

Result<> print(const QString& text) {
    if (!put(text, stdout)) {
        return cannot_run(QObject::tr("Cannot write to standard output: %1.").arg(qt_error_string(errno)));
    }
    return {};
}

Result<> print(const QJsonObject& object) {
    return print(QString::fromUtf8(QJsonDocument(object).toJson()));
}

void warn(const QString& message) {
    put("kneepoint: " + message + '\n', stderr);
}

void ProgressLine::show(const QString& text) {
    if (is_terminal(stderr)) {
        // Turn line wrapping off while writing, so that a narrow terminal does not scroll.
        put("\r\x1b[K\x1b[?7l" + text + "\x1b[?7h", stderr);
    }
}

Exit status_against(const Comparison& comparison, std::optional<double> tolerated_percent) {
    const auto& contrasts = comparison.contrasts;
    if (!tolerated_percent) {
        return Exit::Done;
    }
    if (std::ranges::any_of(contrasts,
                            [&](const Contrast& each) { return each.is_worse_than(*tolerated_percent); })) {
        return Exit::Failed;
    }
    // A contrast that differs but is unproven owes its score to failures, so it cannot be judged.
    return std::ranges::all_of(contrasts,
                               [](const Contrast& each) {
                                   return each.deciding() &&
                                          each.different == (each.outcome != Outcome::Unproven);
                               })
               ? Exit::Done
               : Exit::CannotJudge;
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
