#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

QStringList chart_names();

/// Load, throughput, errors and latency, in the order of `chart_names`; then, for concurrent users,
/// throughput against them.
std::vector<ChartSpec> charts_of(const Scene& scene);
/// The load as requests a second, and as VUs under way.
ChartSpec activity_chart(const Scene& scene);

} // namespace kneepoint
