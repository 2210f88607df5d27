#pragma once

#include "core/analysis/bottleneck.h"

namespace kneepoint {

/// The highest rate that was offered and completed for several response times and one whole VU, while no
/// step refused and no backlog grew. Nothing where there was no such stretch.
std::optional<double> sustained_rate(const Run& run, const Observation& seen,
                                     const std::vector<Bottleneck>& bottlenecks);

} // namespace kneepoint
