#pragma once

#include "core/metrics/series.h"
#include "core/plan/request.h"

#include <cmath>

namespace kneepoint {

/// One scenario, as a model sees it.
struct Path {
    struct Step {
        /// Under light load.
        double latency_ms = 0;
        /// What one request takes of the bottleneck, where a mean VU takes 1. Zero for a step that passes it
        /// by.
        double work = 0;
        /// The pause before the next step.
        Think think;
        /// Its index in `load_requests`.
        std::size_t request = 0;

        bool operator==(const Step&) const = default;
    };

    /// Of all VUs.
    double share = 1;
    std::vector<Step> steps;
    /// Of its whole VUs, under light load.
    LatencyFigures light_ms;

    bool operator==(const Path&) const = default;
};

/// Empty for VUs of one request.
using Journey = std::vector<Path>;

/// What the models know of a server. Each reads only its own part.
struct Parameters {
    /// The most ok VUs in a second.
    double capacity = INFINITY;
    /// The share of VUs that fail whatever the load.
    double failure_share = 0;
    /// Latency under light load. Without it, no latency is predicted.
    std::optional<LatencyFigures> light_ms;

    /// How many VUs can wait.
    double queue = INFINITY;
    /// The requests that are turned away get no response, and so time out.
    bool drops_silently = false;
    /// How many VUs above the limit a limiter lets through at once.
    double burst = 0;
    /// How much longer work takes, as a fraction, for each second's worth of backlog.
    double slowdown = 0;
    double workers = 1;
    /// A proxy gives up after this long, and the server still does the work.
    double proxy_timeout_s = INFINITY;
    Journey journey;

    /// The LTI model's n0. By default, when the load first reaches the capacity.
    std::optional<double> lti_delay_s;
    /// The share of one second's VUs that completes in that second, the next, and so on.
    std::vector<double> taps;

    bool operator==(const Parameters&) const = default;
};

} // namespace kneepoint
