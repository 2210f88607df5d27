#pragma once

#include "core/report/report.h"

namespace kneepoint {

/// What `run` and `analyze` print for people.
QString summary_text(const Report& report);

/// The fitted models, ranked.
QString models_text(const Report& report);

/// The headline, the detail and an empty line.
QString verdict_text(const Wording& wording);
/// An indented label with its value, wrapped beside it.
QString text_row(const QString& label, const QString& value);

/// Lines of at most `width` characters, broken at spaces.
QString wrapped(const QString& text, int width = 100);

} // namespace kneepoint
