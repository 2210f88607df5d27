#pragma once

#include "core/analysis/bottleneck.h"
#include "core/analysis/models/simulation.h"

namespace kneepoint {

/// All that a run shows of its server. The verdict, the model curves and every prediction come from this one
/// object, so they cannot disagree.
struct FittedServer {
    /// In VU/s, where the run shows it.
    std::optional<Estimate> capacity;
    /// The best first, with that capacity, and the LTI models last. Only saturation and LTI, with no limit,
    /// where there is no capacity. None unless the load was a rate.
    std::vector<Fit> models;
    /// Even the best model is far from what was measured.
    bool misfits = false;
    /// For each second, whether it tells of the server under load: not of the generator or of an incident.
    std::vector<bool> trusted;
};

FittedServer fit_server(const Run& run, const Observation& seen, const std::vector<Bottleneck>& bottlenecks);

/// Over the seconds that `server` trusts, and as a share of its capacity. Nothing where there are none.
std::optional<Score> score_of(const Simulation& simulation, const Run& run, const FittedServer& server);

} // namespace kneepoint
