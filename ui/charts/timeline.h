#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

namespace kneepoint {

// What the editor and all charts over time have in common.

TimeRange time_range_of(const Scene& scene);
std::vector<Marker> markers_of(const Scene& scene);
/// The warm-up, and the time in which only late responses arrive.
std::vector<Band> bands_of(const Scene& scene);
std::vector<Marker> event_markers(const Plan& plan);
QList<QPointF> outline_of(const Profile& profile);

/// With the run's time range, markers and bands, and no curve yet.
ChartSpec chart_over_time(const Scene& scene, const QString& name, const QString& title, const QString& unit);

} // namespace kneepoint
