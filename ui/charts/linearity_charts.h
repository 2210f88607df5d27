#pragma once

#include "core/experiments/linearity.h"
#include "ui/charts/chart_spec.h"

namespace kneepoint {

/// Additivity, scaling, time shift and the impulse response, each with its sentence. Before a probe has been
/// sent, its chart says what it will show.
std::vector<ChartSpec> linearity_charts(const Linearity& result);

} // namespace kneepoint
