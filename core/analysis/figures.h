#pragma once

#include "core/metrics/run.h"

namespace kneepoint {

/// A headline number, ready to show.
struct Figure {
    QString value;
    QString caption;
};

/// Of the last whole second while the run is going, and of the whole run afterwards.
std::vector<Figure> headline_figures(const Run& run);

/// One line on the `sum` of a stretch of a run. Outcomes are of the VUs that were due in it.
QString describe_range(const Interval& sum, std::int64_t from_s, std::int64_t to_s);

/// "26 s left", of a run that is going.
QString describe_time_left(const Run& run);

} // namespace kneepoint
