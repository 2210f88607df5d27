#pragma once

#include "core/metrics/run.h"
#include "core/plan/mean_vu.h"

namespace kneepoint {

/// What a mean pass did in this run: how often its conditions held, how many rounds its loops took, and how
/// long its computed pauses were. Load can change those, so they come from the seconds that are `light`,
/// wherever the whole run differs from them by more than chance.
std::vector<MeanPass> measured_passes(const Run& run, const std::function<double(std::size_t)>& latency_s,
                                      const std::vector<bool>& light = {});

/// Whether what a run of one plan measured, part by part, can stand for the other's parts.
bool has_same_parts(const Plan& one, const Plan& other);
/// The requests of the plan's mean VU, and how long it takes while the server is at its quickest, by a run
/// with the same parts.
VuSize light_vu_size(const Run& run, const Plan& plan, const std::vector<bool>& light);
/// The same with the latency of the seconds in which the load had almost risen to `rate`. Nothing if the load
/// jumped past those.
std::optional<VuSize> vu_size_near(double rate, const Run& run, const std::vector<bool>& light);

/// For each request, the part whose figures the analysis reads. A poll's last request stands for the whole
/// poll, since a server that falls behind still answers each of its requests at once.
/// So does that of any `until` or `while` whose rounds grow during the run, or run out.
std::vector<Part> analysed_parts(const Run& run);

/// The seconds of each of those parts. A VU that a script or a loop failed between two requests counts
/// against the request before that, or the failures would show in no step.
std::vector<std::vector<PartSecond>> analysed_seconds(const Run& run);

} // namespace kneepoint
