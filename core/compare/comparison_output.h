#pragma once

#include "core/compare/runs.h"
#include "core/report/text_table.h"

#include <QJsonArray>
#include <QJsonObject>

namespace kneepoint {

QJsonArray contrasts_json(const Comparison& comparison);
QJsonObject comparison_json(const Comparison& comparison);
QJsonObject run_pair_json(const RunPair& pair);

/// "A", "B", … "AA": a dataset's label in tables and charts.
QString letter_of(std::size_t index);
TextTable datasets_table(const Comparison& comparison);
/// The bootstrap's bounds and bias, and the outliers.
TextTable spread_table(const Comparison& comparison);
TextTable tests_table(const Comparison& comparison);
TextTable run_pair_table(const RunPair& pair);
/// A row for each of `pair_steps`. Changes are left out unless both runs had the same load.
TextTable step_pairs_table(const RunPair& pair);

/// A text plot of each dataset's values, over a bar of one sd on each side of its mean, with the median
/// marked.
QString dot_plot(const Comparison& comparison);
QString comparison_text(const Comparison& comparison);

} // namespace kneepoint
