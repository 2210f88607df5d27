#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

QStringList chart_names();

/// Load, throughput, errors and latency, in the order of `chart_names`.
std::vector<ChartSpec> charts_of(const Scene& scene);

QList<QPointF> outline_of(const Profile& profile);

} // namespace kneepoint
