#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

/// Throughput, errors, p50 and p99, with a curve for each part. By default those are the busiest steps.
std::vector<ChartSpec> step_charts(const Scene& scene, std::vector<Part> parts = {});

} // namespace kneepoint
