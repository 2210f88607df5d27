#include "core/import/curl/shell_script.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

const QRegularExpression& mark_pattern() {
    static const QRegularExpression pattern("kneepointenv((?:[0-9a-f]{2})++)z",
                                            QRegularExpression::CaseInsensitiveOption);
    return pattern;
}

/// False for a command whose output is not known.
bool feed(const ShellCommand& from, ShellCommand& to) {
    const QString program = from.words.first();
    const QStringList arguments = from.words.mid(1);
    const QString first = arguments.value(0);
    if (program == "cat" && arguments.size() <= 1) {
        to.input = from.input;
        to.input_file = first.isEmpty() || first == "-" ? from.input_file : first;
    } else if (program == "echo" && (first == "-n" || !first.startsWith('-'))) {
        to.input = first == "-n" ? arguments.mid(1).join(' ') : arguments.join(' ') + '\n';
    } else if (const QString format = QString(first).replace("\\n", "\n");
               program == "printf" && !format.contains('\\') && format.count('%') == arguments.size() - 1 &&
               format.count("%s") == format.count('%')) {
        to.input = "";
        for (qsizetype i = 0; const QString& part : format.split("%s")) {
            *to.input += part + arguments.value(++i);
        }
    }
    return to.input || !to.input_file.isEmpty();
}

} // namespace

QString environment_mark(const QString& name) {
    return "kneepointenv" + name.toLatin1().toHex() + 'z';
}

bool has_environment_mark(const QString& text) {
    return text.contains(mark_pattern());
}

QString with_environment_values(const QString& text, const QString& form) {
    QString written;
    qsizetype copied = 0;
    for (const auto& match : mark_pattern().globalMatch(text)) {
        written += text.mid(copied, match.capturedStart() - copied) +
                   form.arg(QString::fromLatin1(QByteArray::fromHex(match.captured(1).toLatin1())));
        copied = match.capturedEnd();
    }
    return copied == 0 ? text : written + text.mid(copied);
}

void take_assignments(QStringList& words, QHash<QString, QString>& variables) {
    static const QRegularExpression assignment(R"(^[A-Za-z_]\w*=)");
    const QStringList given = words.mid(words.value(0) == "export" ? 1 : 0);
    const auto program =
        std::ranges::find_if_not(given, [](const QString& each) { return each.contains(assignment); });
    // An assignment before a program is for that program, whose words the shell has filled in already.
    for (const QString& word : program == given.end() ? given : QStringList()) {
        const QString name = word.section('=', 0, 0);
        const QString value = word.mid(name.size() + 1);
        variables[name] = value.contains("$(") || value.contains('`') ? environment_mark(name) : value;
    }
    words = words.value(0) == "set" || words.value(0) == "export" ? QStringList()
                                                                  : QStringList(program, given.end());
}

void join_pipes(std::vector<ShellCommand>& commands) {
    std::vector<ShellCommand> joined;
    for (ShellCommand& command : commands) {
        if (command.is_piped && !joined.empty() && feed(joined.back(), command)) {
            joined.pop_back();
        }
        joined.push_back(std::move(command));
    }
    commands = std::move(joined);
}

} // namespace kneepoint
