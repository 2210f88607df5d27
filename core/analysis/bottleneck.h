#pragma once

#include "core/analysis/episodes.h"
#include "core/analysis/observation.h"

namespace kneepoint {

/// Steps that saturate together, and so share a resource, with the history of that resource.
struct Bottleneck {
    /// For each of the plan's steps, what one request takes of it, where a mean VU takes 1.
    std::vector<double> work;
    /// In VUs' worth of work.
    RequestFlow flow;
    std::vector<Stall> stalls;
    std::vector<Episode> episodes;
    /// What it completes when fully busy, as it was last seen, pooled over the regimes of that level.
    std::optional<Plateau> limit;

    std::vector<std::size_t> steps() const;
    /// The episode that the verdict speaks of: the first collapse, the overload that gave the limit, or else
    /// the last trouble. Null where it had none of these.
    const Episode* main_episode() const;
    /// Whether it turns away all above a set rate, at once, and not whatever chance brings while it is busy.
    bool is_rate_limited() const;
    /// The limit, or roughly where it collapsed. Nothing where it was not overloaded.
    std::optional<double> rough_capacity() const;
};

/// The one that fills at the lowest load first. Where no step was ever saturated, there is none.
std::vector<Bottleneck> find_bottlenecks(const Plan& plan, const Observation& seen);

} // namespace kneepoint
