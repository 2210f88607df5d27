#pragma once

#include "tests/bench/server_cases.h"

namespace kneepoint::bench {

struct TrueCapacity {
    double vus_per_s = 0;
    /// The step that fills first, where it has a pool or a limit to itself.
    QString step;
};

/// Saturates each step's URL in turn with wrk, and combines their rates by the plan's mix. Kneepoint has no
/// part in it.
TrueCapacity measure_with_wrk(const ServerCase& server_case);

} // namespace kneepoint::bench
