#pragma once

#include "core/compare/runs.h"
#include "core/compare/trend.h"
#include "core/experiments/benchmark/benchmark.h"
#include "ui/charts/export/picture.h"

namespace kneepoint {

/// Dots and boxes, and each difference with its interval.
Sheet comparison_sheet(const Comparison& comparison);
/// Each mode's iteration scores, with the warm-up shaded; then the comparison.
Sheet benchmark_sheet(const Benchmark& benchmark);
/// Both runs on the four charts: their whole VUs, or one step.
Sheet run_pair_sheet(const RunPair& pair, const std::optional<StepPair>& step = {});
/// There must be at least one point.
Sheet trend_sheet(const std::vector<TrendPoint>& points);

} // namespace kneepoint
