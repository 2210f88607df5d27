#pragma once

#include "core/base/result.h"

namespace kneepoint {

// Files and flags have a decimal point everywhere. In the window, lines with numbers in them have the
// locale's mark. What follows the word "step" is a name, and is left alone.

QString with_local_mark(const QString& lines);
/// Also accepts a point, except as in 1.500 in a locale where that could mean fifteen hundred.
Result<QString> with_decimal_point(const QString& lines);

} // namespace kneepoint
