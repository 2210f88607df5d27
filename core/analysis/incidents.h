#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// A rate above this share of another is too close to it to be reported as a change.
constexpr double same_rate_share = 0.9;

/// Adds to the verdict what the load did not cause: stalls, a cold start, and a capacity that later rose.
void note_incidents(const Observation& seen, const Bottleneck& bottleneck, Verdict& verdict);

/// Where the server had served clearly more than its final `rate`: how much, and the second at which it fell.
std::optional<EarlierRate> higher_before(const Bottleneck& bottleneck, double rate);

/// The time from which every VU failed, up to the end of the run. Nothing where the server stayed up.
std::optional<double> down_from_s(const Observation& seen);

} // namespace kneepoint
