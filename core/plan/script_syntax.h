#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <vector>

namespace kneepoint {

// What can be told of JavaScript without running it.

struct ScriptToken {
    enum class Kind { Name, Number, Text, Pattern, Comment, Sign };

    Kind kind = Kind::Sign;
    QStringView text;
    qsizetype from = 0;
    /// From 1.
    int line = 1;
};

/// The tokens refer to `source`. A template literal gives a `Text` for each piece, with the tokens of its
/// expressions between them.
std::vector<ScriptToken> script_tokens(const QString& source);

/// The names that a script or an expression uses.
struct ScriptNames {
    /// Those that stand alone, and so may be values in an expression.
    QStringList bare;
    /// Those of `vars.NAME` and `vars["NAME"]`, and which of them are assigned to.
    QStringList vars;
    QStringList assigned;
    /// `vars` is also used in some other way, so any value may be meant.
    bool uses_any_var = false;
};

ScriptNames names_in_script(const QString& source);

/// Refuses what Qt's engine would get wrong in silence. The message names the line.
Result<> check_script(const QString& source);
/// The same, and it must not be empty or an assignment.
Result<> check_expression(const QString& source);
/// What is wrong with a regular expression for Qt's engine, or an empty string.
QString fault_in_script_pattern(QStringView pattern);

/// Has each loop note its line in `__loop.line`, since an interrupted script does not say where it was.
QString with_loop_lines(const QString& source);

} // namespace kneepoint
