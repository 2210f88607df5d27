#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

/// Throughput, errors, p50 and p95, with a curve for each part. By default those are the steps that took the
/// most time.
std::vector<ChartSpec> step_charts(const Scene& scene, std::vector<Part> parts = {});

/// The figures of all steps that are streams. `step_charts` ends with these.
std::vector<ChartSpec> stream_charts(const Scene& scene);

} // namespace kneepoint
