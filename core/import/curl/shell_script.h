#pragma once

#include "core/import/curl/shell_words.h"

#include <QHash>

namespace kneepoint {

/// Stands for an environment value. It is only letters and digits, so it passes through any encoding.
QString environment_mark(const QString& name);
bool has_environment_mark(const QString& text);
/// `form` has %1 for the name.
QString with_environment_values(const QString& text, const QString& form);

/// Removes the assignments at the start of a command, and keeps those that last. Shell settings go too.
void take_assignments(QStringList& words, QHash<QString, QString>& variables);

/// Replaces each `echo`, `printf` or `cat` before a pipe by the input that it gives the next command.
void join_pipes(std::vector<ShellCommand>& commands);

} // namespace kneepoint
