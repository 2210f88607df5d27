#pragma once

#include "core/analysis/observation.h"

namespace kneepoint {

/// Indices of steps.
using StepGroup = std::vector<std::size_t>;

/// The steps that were ever saturated, grouped by the resource that they seem to share. The worst hit come
/// first.
std::vector<StepGroup> group_steps(const Observation& seen);

/// A limiter counts requests alike, and may refuse only the last steps of a VU. The others then take what
/// those lose, so this adds the steps that make the sum steadier.
StepGroup behind_limiter(const Observation& seen, StepGroup steps, Stretch episode);

} // namespace kneepoint
