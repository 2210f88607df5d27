#pragma once

#include "core/analysis/flow.h"
#include "core/analysis/generator_limits.h"
#include "core/analysis/light_load.h"
#include "core/metrics/run.h"
#include "core/plan/mean_vu.h"

namespace kneepoint {

/// With fewer VUs than this, a run shows nothing.
constexpr int min_vus = 20;

/// A proxy has given up on the request, which the server may still work on. 524 is Cloudflare's 504.
constexpr bool is_proxy_timeout(Cause cause) {
    return cause == http_cause(504) || cause == http_cause(524);
}

struct ObservedStep : RequestFlow {
    /// Whose figures these are: see `analysed_parts`.
    Part part;
    LightLoad light;
    /// The light latency less the network's round trip: the best guess of what a request costs the server.
    double service_s = 0;
    /// The step's requests for each VU, in the run's mix.
    double visits = 0;
    /// The time from a VU's start to this step's start, under light load.
    double offset_s = 0;
    /// The relative standard error of `visits`.
    double visits_doubt = 0;
    /// The share of its visits that fail whatever the load, even after their retries.
    double lost_share = 0;

    /// For a poll's last request, that is how often the poll begins.
    double visits_in(const MeanPass::Step& step) const { return part.is_block ? step.polls : step.visits; }
};

/// A run in the terms that every later stage reads, whether its load was a rate, users or imported. Flows
/// cover the whole seconds up to the last response.
struct Observation {
    std::vector<ObservedStep> steps;
    /// Whole VUs. A tick waits or refuses where any step does.
    RequestFlow vus;
    /// For each whole second of load, the VU/s that were asked for. For concurrent users, that is what they
    /// would have sent to a server that kept up.
    std::vector<double> load;
    /// Each scenario's share of the VUs.
    std::vector<double> shares;
    /// For each tick, whether no step was saturated.
    std::vector<bool> light;
    /// For each scenario.
    std::vector<MeanPass> passes;
    /// The length of the longest scenario's VU under light load, with its think time.
    double vu_length_s = 0;
    /// For concurrent users, the time from the start of one VU to that of the next, under light load.
    std::optional<double> cycle_s;
    /// The latency of whole VUs in the healthy seconds. Nothing where none succeeded.
    std::optional<LatencyFigures> light_ms;
    std::optional<GeneratorLimit> generator_limit;
};

Observation observe(const Run& run);

std::vector<PartSecond> seconds_of(const Run& run, Part part);

} // namespace kneepoint
