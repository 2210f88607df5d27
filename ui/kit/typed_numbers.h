#pragma once

#include "core/base/result.h"

namespace kneepoint {

// Files and flags have a decimal point everywhere. In the window, typed numbers have the locale's mark.

QString with_local_mark(const QString& text);
/// Also accepts a point, except as in 1.500 in a locale where that could mean fifteen hundred.
Result<QString> with_decimal_point(const QString& text);
/// A number in the user's locale, which may be followed by `unit`.
Result<double> read_number(const QString& typed, const QString& unit = {});
QString typed_number(double number);

} // namespace kneepoint
