#pragma once

#include "core/metrics/series.h"
#include "core/plan/request.h"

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

} // namespace kneepoint
