#include "app/cli/console.h"

#include "core/compare/comparison.h"
#include "core/platform/system.h"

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

Result<> first_failure(std::initializer_list<Result<>> outcomes) {
    const auto* failed = std::ranges::find(outcomes, false, &Result<>::has_value);
    return failed == outcomes.end() ? Result<>() : *failed;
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

} // namespace kneepoint
