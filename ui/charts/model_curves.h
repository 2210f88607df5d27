#pragma once

#include "ui/charts/chart_spec.h"
#include "ui/charts/scene.h"

#include <functional>

namespace kneepoint {

Ink colour_of(const Model& model);

/// Where a model's curves end.
double end_of_responses_s(const Simulation& simulation);
/// One of the simulation's counts, as a rate.
Curve model_curve(const Scene& scene, const Simulation& simulation,
                  const std::function<double(const SimulatedSecond&)>& count_of);
/// The simulation's median latency.
Curve latency_curve(const Scene& scene, const Simulation& simulation);

/// How far each model's throughput and median latency are from the measurement.
std::vector<ChartSpec> residual_charts(const Scene& scene);

} // namespace kneepoint
