#pragma once

#include "core/analysis/observation.h"
#include "core/stats/estimate.h"

namespace kneepoint {

/// What a run with a growing body shows. Sizes are bytes.
struct SizeFinding {
    /// The size at which the server stops keeping up with the steady rate.
    std::optional<Estimate> breaking_size;
    /// The largest size that the server kept up with.
    std::optional<double> largest_served;
    /// The seconds in which the server did not keep up.
    Stretch broken;
    /// Whether requests queued in the `broken` seconds.
    bool queues = false;
};

SizeFinding find_breaking_size(const Run& run, const Observation& seen);

} // namespace kneepoint
