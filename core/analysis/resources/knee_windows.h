#pragma once

#include "core/analysis/resources/metric_traces.h"
#include "core/analysis/verdict.h"

namespace kneepoint {

using Cells = std::vector<std::size_t>;

/// The parts of a run that a source's figures are compared between.
struct KneeWindows {
    /// In every cell, the VU/s asked for. For a body that grows, its size.
    MetricTrace load;
    /// The breaking point in the unit of `load`, where the run showed one.
    std::optional<double> knee;
    /// The server kept up with ease.
    Cells light;
    /// The server was overloaded.
    Cells over;

    /// Requests waited in the overload, and were not only turned away.
    bool queues = false;
    /// How many VUs would be at the server at the knee if none waited. 0 if that is not known.
    double unqueued_vus = 0;

    /// The first cells of the overload. What fills only later is not what broke.
    Cells onset() const;
};

/// For a source that is read every `spacing_s`, which blurs each change by that long.
KneeWindows knee_windows(const Run& run, const Observation& seen, const Verdict& verdict,
                         const TimeGrid& grid, double spacing_s);

/// A figure against the load, while the server keeps up.
struct LightTrend {
    double idle = 0;
    double slope = 0;
    double slope_error = 0;
    /// The standard deviation about the line.
    double scatter = 0;
    double mean_load = 0;

    double at(double load) const { return idle + slope * load; }
};

/// Nothing with fewer than three values under light load.
std::optional<LightTrend> light_trend(const MetricTrace& trace, const KneeWindows& windows);

} // namespace kneepoint
