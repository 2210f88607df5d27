#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

/// The cumulative distribution of latency.
ChartSpec distribution_chart(const Scene& scene);

/// Each second's latency, against the load under which those VUs began: the figures that the plan has goals
/// for, with their limits, or else p50 and p95.
ChartSpec latency_by_load_chart(const Scene& scene);

} // namespace kneepoint
