#pragma once

#include "core/metrics/run.h"
#include "core/plan/mean_vu.h"

namespace kneepoint {

/// What a mean pass did in this run: how often its conditions held, how many rounds its loops took, and how
/// long its computed pauses were. Load can change those, so they come from the seconds that are `light`,
/// wherever the whole run differs from them by more than chance.
std::vector<MeanPass> measured_passes(const Run& run, const std::function<double(std::size_t)>& latency_s,
                                      const std::vector<bool>& light = {});

/// For each request, the part whose figures the analysis reads. A poll's last request stands for the whole
/// poll, since a server that falls behind still answers each of its requests at once.
std::vector<Part> analysed_parts(const Plan& plan);

} // namespace kneepoint
