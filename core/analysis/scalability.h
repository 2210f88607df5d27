#pragma once

#include "core/analysis/evidence.h"
#include "core/models/usl.h"
#include "core/stats/estimate.h"

namespace kneepoint {

/// What a run of concurrent users shows.
struct Scalability {
    struct Knee {
        /// The most VU/s.
        Estimate peak;
        /// Where throughput stops growing.
        double users = 0;
        /// The run never had fewer users than that, so the knee may be lower.
        bool at_or_below = false;
        /// The most users took throughput well below its peak.
        bool falls = false;
    };

    /// By rising users. Each is the mean of seconds with about as many.
    std::vector<ScalePoint> points;
    std::optional<Usl> usl;
    /// Its curve stays near the points, and gives one user no more than one user could send.
    bool usl_fits = false;
    std::optional<Knee> knee;
};

Scalability find_scalability(const Run& run, const Evidence& evidence);

} // namespace kneepoint
