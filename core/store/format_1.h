#pragma once

#include "core/metrics/run.h"

namespace kneepoint {

/// Whether a run of this plan has anything to rebuild: steps, scenarios or thresholds.
bool lacks_figures_in_format_1(const Plan& plan);

/// Rebuilds in memory what format 1 did not keep of steps and scenarios, which it recorded only by their end.
/// A request's planned time is its end less its latency, so counts are exact, and times are within a slice.
class Format1Migration {
public:
    /// `run` must outlive it.
    explicit Format1Migration(Run& run);

    /// Adds one stored interval's figures to the run's seconds and totals. Returns its steps' and scenarios'
    /// outcomes under their planned slices.
    Intervals take(std::int64_t slice, const Interval& interval);

private:
    /// What is known of one step or scenario.
    struct PartState {
        // The mean think time within a VU, which delays its end but is no part of its latency.
        Nanos ok_think{};
        Nanos failed_think{};
        /// The fraction of a request that rounding has left over, so that no slice is favoured.
        double carry = 0.5;
    };

    using Place = std::function<PartInterval&(std::int64_t slice)>;

    void spread(std::int64_t slice, const Outcomes& ended, PartState& state, const Place& place) const;

    Run& run_;
    /// For each of `interval_parts`, by index.
    std::array<std::vector<PartState>, interval_parts.size()> states_;
};

} // namespace kneepoint
