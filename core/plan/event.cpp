#include "core/plan/event.h"

#include "core/base/format.h"
#include "core/base/printable.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

QString label_of(const Event& event) {
    const QString name = event.name.isEmpty() ? event.command.value(0, QObject::tr("marker")) : event.name;
    return printable(name.simplified()).left(60);
}

QString command_line(const QStringList& command) {
    QStringList words;
    for (QString word : command) {
        const bool needs_quotes = word.isEmpty() || word.contains(QRegularExpression("\\s"));
        word.replace('"', R"(""")");
        words << (needs_quotes ? '"' + word + '"' : word);
    }
    return words.join(' ');
}

QString describe_commands(const std::vector<Event>& events) {
    QStringList lines;
    for (const Event& event : events) {
        if (!event.command.isEmpty()) {
            // No control character may hide part of a command from the person who is asked to trust it.
            lines << QObject::tr("  at %1: %2")
                         .arg(format_duration(event.time_s),
                              printable(command_line(event.command), QChar::ReplacementCharacter));
        }
    }
    return lines.join('\n');
}

} // namespace kneepoint
