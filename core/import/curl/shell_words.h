#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <optional>
#include <vector>

namespace kneepoint {

struct ShellCommand {
    /// With their quotes and escapes undone, and their variables filled in.
    QStringList words;
    /// What it reads: the text of a here-document or an `echo`, or else a file.
    std::optional<QString> input;
    QString input_file;
    /// It reads what the command before it prints.
    bool is_piped = false;
};

struct ShellText {
    std::vector<ShellCommand> commands;
    /// Whether a shell would have run something, as for `$(date)`. That is kept as written.
    bool has_substitution = false;
    /// Whether escapes gave bytes that are not UTF-8. They are read as Latin-1.
    bool has_bytes = false;
};

/// Splits text for bash or for Windows' cmd, whichever its quoting shows. Nothing is run or looked up: a
/// variable that the text does not set gives an `environment_mark`.
Result<ShellText> split_shell_text(const QString& text);

} // namespace kneepoint
