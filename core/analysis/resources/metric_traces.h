#pragma once

#include "core/metrics/readings.h"
#include "core/plan/metric_expression.h"

#include <map>

namespace kneepoint {

/// A figure in each cell of a `TimeGrid`. NaN is a gap.
using MetricTrace = std::vector<double>;

/// Equal stretches of a run. Cell 0 is the moment before the load, when the server is idle.
struct TimeGrid {
    std::size_t step_s = 1;
    std::size_t cells = 1;

    /// Cells of a second, or longer ones for a long run.
    static TimeGrid over(double length_s);

    double from_s(std::size_t cell) const {
        return cell == 0 ? -3 : static_cast<double>((cell - 1) * step_s);
    }
    double to_s(std::size_t cell) const { return static_cast<double>(cell * step_s); }
    std::size_t cell_at(std::size_t second) const { return second / step_s + 1; }
};

enum class Gaps {
    Kept,
    /// A counter's mean rate over a gap is still true, and is better evidence than none.
    Bridged
};

/// The metric's value or, with `is_rate`, its increase a second. A counter that fell has a gap there.
MetricTrace trace_of(const WatchedMetric& metric, bool is_rate, const TimeGrid& grid, Gaps gaps = Gaps::Kept);

/// Works out expressions on one source's metrics.
class MetricEvaluator {
public:
    /// Both must outlive it.
    MetricEvaluator(const MetricSource& source, const TimeGrid& grid, Gaps gaps);

    /// The series that the selector picks. A series that lacks a label of `group` belongs to every group.
    std::vector<const WatchedMetric*> matches(const MetricExpression& selector,
                                              const Labels& group = {}) const;
    /// Empty for `Nothing`.
    MetricTrace evaluate(const MetricExpression& expression, const Labels& group) const;

private:
    MetricTrace combine_series(const MetricExpression& selector, const Labels& group) const;

    std::multimap<QString, const WatchedMetric*> by_name_;
    const TimeGrid& grid_;
    Gaps gaps_;
};

/// The trace's values in those cells, without its gaps.
std::vector<double> values_in(const MetricTrace& trace, const std::vector<std::size_t>& cells);

} // namespace kneepoint
