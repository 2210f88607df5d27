#pragma once

#include "core/analysis/resources/knee_windows.h"

#include <QSet>

namespace kneepoint {

/// A figure that can be charted: a gauge, a counter's rate, or the mean of a histogram or of a span of
/// `Server-Timing`.
struct ChartedMetric {
    QString source;
    QString name;
    enum class Kind { Level, Rate, Mean, Span } kind = Kind::Level;

    bool operator==(const ChartedMetric&) const = default;
};

std::vector<ChartedMetric> timing_spans(const Run& run);
/// Every one that the run has.
std::vector<ChartedMetric> charted_metrics(const Run& run);
/// Empty if the run does not have it.
MetricTrace trace_of(const ChartedMetric& metric, const Run& run, const TimeGrid& grid);

/// A figure that no resource explains, and that turned at the knee.
struct Suspect {
    ChartedMetric metric;
    /// It rose with the load, and then stood at a ceiling. Otherwise it jumped.
    bool is_ceiling = false;
    /// Under light load, and in overload.
    double before = 0;
    double after = 0;
};

/// The likeliest first. `explained` has the name of each series that a resource is made of.
std::vector<Suspect> find_suspects(const Run& run, const TimeGrid& grid, const KneeWindows& windows,
                                   const QSet<QString>& explained);

} // namespace kneepoint
