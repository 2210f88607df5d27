#pragma once

#include "core/analysis/flow.h"

#include <optional>

namespace kneepoint {

/// Throughput broke off and came back, while the load did neither: a pause, a restart or an outage.
struct Stall : Stretch {
    /// The throughput that was missing, in seconds' worth.
    double lost_s = 0;
    /// Requests were turned away, not kept waiting.
    bool refuses = false;

    /// With the seconds on both sides, in which it may have begun or ended.
    Stretch with_edges() const { return {begin - 1, end + 1}; }
};

std::vector<Stall> find_stalls(const RequestFlow& flow);

/// The time from one stall to the next, where they come regularly.
std::optional<double> period_of(const std::vector<Stall>& stalls);

/// The share of these seconds in which a server works, where its pauses recur. Otherwise 1.
double uptime_of(const std::vector<Stall>& stalls, std::size_t seconds);

} // namespace kneepoint
