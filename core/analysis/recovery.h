#pragma once

#include "core/analysis/flow.h"
#include "core/metrics/run.h"

namespace kneepoint {

/// The time from the load's falling below the breaking point until the server was healthy again.
struct Recovery {
    double seconds = 0;
    /// If false, the server was still saturated after that long, when the load ended.
    bool complete = true;
};

/// The slowest recovery from any of the overloads. Nothing where the load never fell below `breaking_rate`
/// for long enough to tell.
std::optional<Recovery> slowest_recovery(const Run& run, const std::vector<Stretch>& overloads,
                                         double breaking_rate);

} // namespace kneepoint
