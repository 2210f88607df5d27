#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

/// The fullest resources, throughput, what waited, the spans of `Server-Timing`, and then each of `metrics`.
std::vector<ChartSpec> server_charts(const Scene& scene, const std::vector<ChartedMetric>& metrics = {});

/// Whether the run has any of the server's own figures.
bool has_server_figures(const Report& report);
Wording server_wording(const Report& report);

} // namespace kneepoint
