#pragma once

#include "core/analysis/bottleneck.h"
#include "core/analysis/models/model.h"

namespace kneepoint {

/// For a collapse, which has no plateau: the rate at which it began, and the range that the capacity can lie
/// in.
Estimate rate_at_onset(const Bottleneck& bottleneck);

/// The estimates that fitting starts from, for a bottleneck that was overloaded.
InitialEstimates initial_estimates(const Run& run, const Observation& seen, const Bottleneck& bottleneck,
                                   double capacity);

/// The cause of failure that rose most in an episode, if any did: a fault that was always there is no
/// symptom.
std::optional<Cause> risen_cause(const Run& run, const std::vector<std::size_t>& steps,
                                 const RequestFlow& flow, Stretch episode);

} // namespace kneepoint
