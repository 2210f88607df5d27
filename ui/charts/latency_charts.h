#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

/// The cumulative distribution of latency.
ChartSpec distribution_chart(const Scene& scene);

/// Each second's p50 and p99, against the load under which those VUs began.
ChartSpec latency_by_load_chart(const Scene& scene);

} // namespace kneepoint
