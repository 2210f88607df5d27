#pragma once

#include "core/analysis/models/usl.h"
#include "core/analysis/observation.h"

namespace kneepoint {

/// Throughput against concurrent users.
struct Scalability {
    struct Knee {
        /// Where throughput stops growing.
        double users = 0;
        /// The run never had fewer users than that, so the knee may be lower.
        bool at_or_below = false;
    };

    /// The points by rising users. Each is the mean of the seconds with about that many users.
    std::vector<ScalePoint> points;
    std::optional<Usl> usl;
    /// Whether the USL curve stays near the points, and gives one user no more than one user could send.
    bool usl_fits = false;
    std::optional<Knee> knee;
};

/// Leaves `knee` empty, since that needs the capacity: see `knee_of`.
Scalability find_scalability(const Run& run, const Observation& seen);

/// By Little's law: the users who, waiting for nothing, would ask for the capacity.
Scalability::Knee knee_of(const Scalability& found, double capacity, double cycle_s);

} // namespace kneepoint
