#pragma once

#include "core/analysis/report.h"

namespace kneepoint {

/// What `run` and `analyze` print for people.
QString summary_text(const Report& report);

/// Lines of at most `width` characters, broken at spaces.
QString wrapped(const QString& text, int width = 100);

} // namespace kneepoint
