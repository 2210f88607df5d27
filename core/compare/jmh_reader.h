#pragma once

#include "core/compare/dataset.h"

namespace kneepoint {

/// Judges by shape alone: a JSON list, or a header with Benchmark, Mode and Score.
bool looks_like_jmh(const QString& text);
/// One dataset for each benchmark, from JMH's JSON, CSV or text. Only JSON has the iterations' own scores.
Result<std::vector<Dataset>> read_jmh(const QString& text, const QString& place);

} // namespace kneepoint
