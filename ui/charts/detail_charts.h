#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

/// Where the time went, lateness, the latency's distribution and its growth with load, each worker's CPU, and
/// connections.
std::vector<ChartSpec> detail_charts(const Scene& scene);
/// Whether the generator kept up, and what it used.
Wording detail_wording(const Scene& scene);

/// Throughput against concurrent users, with the USL fit.
ChartSpec scalability_chart(const Scene& scene);

} // namespace kneepoint
