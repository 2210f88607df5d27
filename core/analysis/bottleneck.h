#pragma once

#include "core/analysis/episodes.h"
#include "core/analysis/observation.h"

namespace kneepoint {

/// Steps that saturate together, and so share a resource, with the history of that resource.
struct Bottleneck {
    /// For each of the plan's steps, what one request takes of it, where a mean VU takes 1.
    std::vector<double> work;
    /// The steps' requests together, weighted by `work`, so that the unit is a VU.
    RequestFlow flow;
    std::vector<Stall> stalls;
    std::vector<Episode> episodes;
    /// The throughput of the resource when fully busy: its latest level, pooled over all regimes at that
    /// level.
    std::optional<Plateau> limit;

    std::vector<std::size_t> steps() const;
    /// The episode that the verdict describes: the first collapse, the overload that gave the limit, or else
    /// the last trouble. Null where there is none of these.
    const Episode* main_episode() const;
    /// Whether the server rejects everything above a set rate at once, as opposed to the arrivals that happen
    /// to find it busy.
    bool is_rate_limited() const;
    /// The limit, or roughly the rate at which the server collapsed. Nothing where it was not overloaded.
    std::optional<double> rough_capacity() const;
};

/// The bottlenecks, starting with the one that saturates at the lowest load. Empty where no step was ever
/// saturated.
std::vector<Bottleneck> find_bottlenecks(const Run& run, const Observation& seen);

} // namespace kneepoint
