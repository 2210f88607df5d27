#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <vector>

namespace kneepoint {

struct ShellText {
    /// Each command's words, with their quotes and escapes undone.
    std::vector<QStringList> commands;
    /// Whether a shell would have filled something in, such as `$TOKEN`. It is kept as written.
    bool has_expansion = false;
    /// Whether escapes gave bytes that are not UTF-8. They are read as Latin-1.
    bool has_bytes = false;
};

/// Splits text for bash or for Windows' cmd, whichever its quoting shows. Nothing is run or looked up.
Result<ShellText> split_shell_text(const QString& text);

} // namespace kneepoint
