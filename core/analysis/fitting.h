#pragma once

#include "core/analysis/bottleneck.h"
#include "core/analysis/models/simulation.h"

namespace kneepoint {

/// All that a run shows of its server. The verdict, the model curves and every prediction come from this one
/// object, so they cannot disagree.
struct FittedServer {
    /// The capacity in VU/s, where the run shows it.
    std::optional<Estimate> capacity;
    /// The models fitted with that capacity: the best first, and the LTI models last. Without a capacity
    /// there are only saturation and LTI, with no limit. Empty unless the load was a rate.
    std::vector<Fit> models;
    /// Even the best model is far from what was measured.
    bool misfits = false;
    /// For each second, whether it shows the server under load, and not a generator limit or an incident.
    std::vector<bool> trusted;
};

FittedServer fit_server(const Run& run, const Observation& seen, const std::vector<Bottleneck>& bottlenecks);

/// Scores a simulation over the seconds that `server` trusts, with errors as a share of its capacity. Nothing
/// where no second is trusted.
std::optional<Score> score_of(const Simulation& simulation, const Run& run, const FittedServer& server);

} // namespace kneepoint
