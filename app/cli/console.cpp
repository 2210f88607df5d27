#include "app/cli/console.h"

#include "core/base/files.h"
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

void warn(const QString& message) {
    put("kneepoint: " + message + '\n', stderr);
}

void ProgressLine::show(const QString& text) {
    if (is_terminal(stderr)) {
        // Wrapping is off meanwhile, so that a narrow terminal does not scroll.
        put("\r\x1b[K\x1b[?7l" + text + "\x1b[?7h", stderr);
    }
}

Result<> check_outputs(const QString& input, const std::vector<std::optional<QString>>& outputs) {
    QStringList taken{input};
    for (const auto& output : outputs) {
        if (!output) {
            continue;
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
