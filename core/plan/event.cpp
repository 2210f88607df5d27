#include "core/plan/event.h"

#include "core/base/format.h"
#include "core/base/printable.h"
#include "core/plan/masking.h"
#include "core/plan/template_syntax.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

QString label_of(const Event& event) {
    const QString name = event.name.isEmpty() ? event.command.value(0, QObject::tr("marker")) : event.name;
    // A name that is the command itself is shown only as far as its arguments are plain words and numbers.
    static const QRegularExpression plain_start(R"(^\S+( (?:-?\d+|-[A-Z]+|[a-z][a-z\d_.-]*)(?= |$))*)");
    const bool is_command = !event.command.isEmpty() && name.startsWith(event.command.first() + ' ');
    const QString shown = is_command ? plain_start.match(name).captured() : name;
    return printable(shareable(shown).simplified()).left(60) + (shown.size() < name.size() ? " …" : "");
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

Result<QStringList> filled_command(const Event& event, const QProcessEnvironment& environment) {
    QStringList command;
    for (const QString& argument : event.command) {
        if (std::ranges::count(placeholders_in(argument), Placeholder::Kind::Environment,
                               &Placeholder::kind) == 0) {
            command << argument;
            continue;
        }
        QString& filled = command.emplace_back();
        for (const Segment& segment : parse_template(argument)) {
            const auto* placeholder = std::get_if<Placeholder>(&segment);
            if (placeholder == nullptr || placeholder->kind != Placeholder::Kind::Environment) {
                filled +=
                    placeholder == nullptr ? std::get<QString>(segment) : "${" + placeholder->name + '}';
            } else if (environment.contains(placeholder->argument())) {
                filled += environment.value(placeholder->argument());
            } else {
                return bad_input(QObject::tr("This needs the environment variable %1. Set it, and run again.")
                                     .arg(placeholder->argument()),
                                 "events");
            }
        }
    }
    return command;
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
