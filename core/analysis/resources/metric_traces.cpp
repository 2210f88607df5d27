#include "core/analysis/resources/metric_traces.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kneepoint {
namespace {

/// The rate of a counter that fell. Unlike a missing series, it leaves a sum unknown too.
constexpr double reset_rate = INFINITY;

/// Gives `take` each cell that the stretch from `from_s` to `to_s` touches, with the part that lies in it.
void for_each_cell(const TimeGrid& grid, double from_s, double to_s, const auto& take) {
    const double end_s = grid.to_s(grid.cells - 1);
    for (std::size_t cell = from_s < 0 ? 0 : grid.cell_at(static_cast<std::size_t>(std::min(from_s, end_s)));
         cell < grid.cells && grid.from_s(cell) <= to_s; ++cell) {
        if (const double begin = std::max(from_s, grid.from_s(cell)), end = std::min(to_s, grid.to_s(cell));
            begin <= end) {
            take(cell, begin, end);
        }
    }
}

MetricTrace rates_of(const QList<MetricSample>& samples, const TimeGrid& grid) {
    // A cell that is mostly unknown is a gap.
    constexpr double min_covered = 0.4;
    MetricTrace increase(grid.cells);
    std::vector<double> covered_s(grid.cells);
    for (qsizetype i = 1; i < samples.size(); ++i) {
        const double rate =
            (samples[i].value - samples[i - 1].value) / (samples[i].time_s - samples[i - 1].time_s);
        for_each_cell(grid, samples[i - 1].time_s, samples[i].time_s,
                      [&](std::size_t cell, double begin, double end) {
                          if (!std::isnan(rate) && begin < end) {
                              increase[cell] += rate < 0 ? reset_rate : rate * (end - begin);
                              covered_s[cell] += end - begin;
                          }
                      });
    }
    for (std::size_t cell = 0; cell < grid.cells; ++cell) {
        const bool is_known =
            covered_s[cell] >= min_covered * static_cast<double>(cell == 0 ? 1 : grid.step_s);
        increase[cell] = is_known ? increase[cell] / covered_s[cell] : NAN;
    }
    return increase;
}

/// The mean of a cell's own samples, or else the line between those around it.
MetricTrace levels_of(const QList<MetricSample>& samples, const TimeGrid& grid) {
    MetricTrace levels(grid.cells, NAN);
    for (qsizetype i = 1; i < samples.size(); ++i) {
        const MetricSample earlier = samples[i - 1];
        const MetricSample later = samples[i];
        for_each_cell(grid, earlier.time_s, later.time_s, [&](std::size_t cell, double begin, double end) {
            // `std::lerp` would fill a gap with its other end.
            levels[cell] = earlier.value + (later.value - earlier.value) *
                                               (std::midpoint(begin, end) - earlier.time_s) /
                                               (later.time_s - earlier.time_s);
        });
    }
    std::vector<double> counts(grid.cells);
    for (const MetricSample& sample : samples) {
        for_each_cell(grid, sample.time_s, sample.time_s, [&](std::size_t cell, double, double) {
            if (!std::isnan(sample.value)) {
                levels[cell] = ++counts[cell] == 1
                                   ? sample.value
                                   : levels[cell] + (sample.value - levels[cell]) / counts[cell];
            }
        });
    }
    return levels;
}

MetricTrace raw_trace_of(const WatchedMetric& metric, bool is_rate, const TimeGrid& grid, Gaps gaps) {
    QList<MetricSample> samples = metric.samples;
    if (gaps == Gaps::Bridged) {
        samples.removeIf([](const MetricSample& each) { return std::isnan(each.value); });
    }
    return is_rate ? rates_of(samples, grid) : levels_of(samples, grid);
}

MetricTrace only_finite(MetricTrace trace) {
    std::ranges::replace_if(
        trace, [](double value) { return std::isinf(value); }, NAN);
    return trace;
}

double joined(MetricExpression::Kind kind, double first, double second) {
    using Kind = MetricExpression::Kind;
    switch (kind) {
    case Kind::Max:
        return std::max(first, second);
    case Kind::Min:
        return std::min(first, second);
    case Kind::Subtract:
        return first - second;
    case Kind::Multiply:
        return first * second;
    case Kind::Divide:
        return first / second;
    case Kind::Or:
        return std::isnan(first) ? second : first;
    default:
        return first + second;
    }
}

} // namespace

TimeGrid TimeGrid::over(double length_s) {
    constexpr double max_cells = 1800;
    const double step_s = std::max(1.0, std::ceil(length_s / max_cells));
    return {static_cast<std::size_t>(step_s), static_cast<std::size_t>(std::ceil(length_s / step_s)) + 1};
}

MetricTrace trace_of(const WatchedMetric& metric, bool is_rate, const TimeGrid& grid, Gaps gaps) {
    return only_finite(raw_trace_of(metric, is_rate, grid, gaps));
}

MetricEvaluator::MetricEvaluator(const MetricSource& source, const TimeGrid& grid, Gaps gaps)
    : grid_(grid), gaps_(gaps) {
    for (const WatchedMetric& metric : source.metrics) {
        by_name_.emplace(metric.name, &metric);
    }
}

std::vector<const WatchedMetric*> MetricEvaluator::matches(const MetricExpression& selector,
                                                           const Labels& group) const {
    std::vector<const WatchedMetric*> found;
    for (auto [entry, end] = by_name_.equal_range(selector.metric); entry != end; ++entry) {
        const Labels& own = entry->second->labels;
        const auto passes = [&](const MetricExpression::LabelTest& test) {
            return own.value(test.label).contains(test.pattern) != test.is_negated;
        };
        const auto agrees = [&](const auto& label) {
            return own.value(label.first, label.second) == label.second;
        };
        if (std::all_of(group.keyValueBegin(), group.keyValueEnd(), agrees) &&
            std::ranges::all_of(selector.tests, passes)) {
            found.push_back(entry->second);
        }
    }
    return found;
}

MetricTrace MetricEvaluator::combine_series(const MetricExpression& selector, const Labels& group) const {
    MetricTrace all(grid_.cells, NAN);
    for (const WatchedMetric* metric : matches(selector, group)) {
        const MetricTrace own = raw_trace_of(*metric, selector.is_rate, grid_, gaps_);
        for (std::size_t cell = 0; cell < all.size(); ++cell) {
            if (const double value = selector.kind == MetricExpression::Kind::Count ? 1 : own[cell];
                !std::isnan(own[cell])) {
                all[cell] = std::isnan(all[cell]) ? value : joined(selector.kind, all[cell], value);
            }
        }
    }
    return only_finite(std::move(all));
}

MetricTrace MetricEvaluator::evaluate(const MetricExpression& expression, const Labels& group) const {
    if (expression.operands.empty()) {
        return !expression.metric.isEmpty()
                   ? combine_series(expression, group)
                   : MetricTrace(expression.kind == MetricExpression::Kind::Nothing ? 0 : grid_.cells,
                                 expression.number);
    }
    MetricTrace result = evaluate(expression.operands.front(), group);
    std::ranges::transform(
        result, evaluate(expression.operands.back(), group), result.begin(),
        [&](double first, double second) { return joined(expression.kind, first, second); });
    return only_finite(std::move(result));
}

std::vector<double> values_in(const MetricTrace& trace, const std::vector<std::size_t>& cells) {
    std::vector<double> values;
    for (const std::size_t cell : cells) {
        if (cell < trace.size() && !std::isnan(trace[cell])) {
            values.push_back(trace[cell]);
        }
    }
    return values;
}

} // namespace kneepoint
