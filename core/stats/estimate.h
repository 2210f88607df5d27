#pragma once

namespace kneepoint {

/// A value with its 95% interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
    /// The interval is a heuristic and not a statistical one, as when throughput had no plateau.
    bool approximate = false;
};

} // namespace kneepoint
