#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

QStringList chart_names();

/// Load, throughput, errors and latency, in the order of `chart_names`; then, for concurrent users,
/// throughput against them.
std::vector<ChartSpec> charts_of(const Scene& scene);

/// The same four with only the measurement, in one colour and under one name, to lay over another run's.
std::vector<ChartSpec> bare_charts(const Scene& scene, const QString& label, const QColor& colour);
/// How far each model's throughput and median latency are from the measurement.
std::vector<ChartSpec> residual_charts(const Scene& scene);

TimeRange time_range_of(const Scene& scene);
std::vector<Marker> markers_of(const Scene& scene);
QColor colour_of(const Model& model);
std::vector<Marker> event_markers(const Plan& plan);
QList<QPointF> outline_of(const Profile& profile);

} // namespace kneepoint
