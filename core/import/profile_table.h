#pragma once

#include "core/plan/profile.h"

namespace kneepoint {

constexpr qint64 largest_profile_table = 16 << 20;

/// Reads two columns, of times and levels, as a spreadsheet saves or copies them. Times are seconds,
/// durations, clock times or dates; the last two, and Unix times, count from the first row. Errors name the
/// line.
Result<Profile> profile_from_table(const QString& text);

} // namespace kneepoint
