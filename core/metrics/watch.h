#pragma once

#include "core/metrics/series.h"
#include "core/plan/parts.h"

namespace kneepoint {

/// Picks out the outcomes that one threshold is about, by their planned time.
struct Watch {
    /// Empty for all VUs.
    std::vector<Part> parts;
    std::int64_t first_slice = 0;
    std::int64_t end_slice = INT64_MAX;
    /// Infinite for a threshold that is not on latency.
    double limit_ms = INFINITY;
    /// With one, the parts are requests.
    std::optional<StepFigure> figure;

    /// Adds the watched outcomes to `sum`, if the slice lies in the threshold's time range.
    void gather(std::int64_t slice, const Interval& interval, Outcomes& sum) const;
    Tally tally(const Interval& interval) const;
};

/// In the order of the plan's thresholds. An imported run has latencies in whole milliseconds, and steps in
/// whole seconds.
std::vector<Watch> watches_for(const Plan& plan, bool imported = false);

} // namespace kneepoint
