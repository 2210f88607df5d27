#pragma once

#include "core/experiments/spike_recovery.h"
#include "ui/charts/chart_spec.h"

namespace kneepoint {

/// The loop of throughput against load, up and down, and each trial over time.
std::vector<ChartSpec> recovery_charts(const SpikeRecovery& result);

} // namespace kneepoint
