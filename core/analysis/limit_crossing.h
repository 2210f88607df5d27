#pragma once

#include <optional>
#include <vector>

namespace kneepoint {

struct LoadLevel {
    /// The applied load, by which samples are ordered: VU/s, or concurrent users.
    double level = 0;
    /// In VU/s.
    double rate = 0;
};

/// One second's outcomes against one limit.
struct LimitSample {
    double time_s = 0;
    LoadLevel load;
    double count = 0;
    /// How far the outcomes exceed what the limit allows. A stretch meets the limit if its sum is at most 0.
    double excess = 0;
    /// What chance alone adds to the excess, as a variance.
    double variance = 0;
};

struct LimitCrossing {
    std::optional<LoadLevel> held;
    std::optional<LoadLevel> missed;
    /// Whether the limit was missed even at the lightest load.
    bool missed_from_start = false;
    /// When each cold start or stall began that is left out, since the limit later held at a higher load.
    std::vector<double> outgrown_s;
};

/// The load at which a limit stops being met. `samples` are in the order of time, and `pool` is how many
/// outcomes it takes to say that the limit held.
LimitCrossing find_crossing(std::vector<LimitSample> samples, double pool);

} // namespace kneepoint
