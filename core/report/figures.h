#pragma once

#include "core/metrics/run.h"

namespace kneepoint {

/// A headline number, ready to show.
struct Figure {
    QString value;
    QString caption;
};

/// The figures of the last whole second while the run is going, and of the whole run afterwards.
std::vector<Figure> headline_figures(const Run& run);

/// One line. Outcomes are of the VUs that were due in the range.
QString describe(const RangeSum& range);

/// "26 s left", of a run that is going.
QString describe_time_left(const Run& run);

} // namespace kneepoint
