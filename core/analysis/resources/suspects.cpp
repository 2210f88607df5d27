#include "core/analysis/resources/suspects.h"

#include "core/stats/descriptive.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace kneepoint {
namespace {

using MakeTrace = std::function<MetricTrace(const TimeGrid&)>;

MetricTrace span_trace(const Run& run, const QByteArray& name, const TimeGrid& grid) {
    MetricTrace means(grid.cells, NAN);
    std::vector<double> counts(grid.cells);
    for (std::size_t second = 0; second < run.series.size() && grid.cell_at(second) < grid.cells; ++second) {
        for (const auto& [span, mean_ms] : run.series[second].server_timing) {
            if (const std::size_t cell = grid.cell_at(second); span == name) {
                means[cell] =
                    ++counts[cell] == 1 ? mean_ms : means[cell] + (mean_ms - means[cell]) / counts[cell];
            }
        }
    }
    return means;
}

MetricTrace mean_trace(const WatchedMetric& sum, const WatchedMetric& count, const TimeGrid& grid) {
    MetricTrace means = trace_of(sum, true, grid);
    std::ranges::transform(means, trace_of(count, true, grid), means.begin(),
                           [](double total, double times) { return times > 0 ? total / times : NAN; });
    return means;
}

/// `series` is null for a span.
void visit_charted(
    const Run& run,
    const std::function<void(const ChartedMetric&, const WatchedMetric* series, const MakeTrace&)>& visit) {
    using Kind = ChartedMetric::Kind;
    for (const ChartedMetric& span : timing_spans(run)) {
        visit(span, nullptr,
              [&](const TimeGrid& grid) { return span_trace(run, span.name.toLatin1(), grid); });
    }
    for (const MetricSource& source : run.sources) {
        QHash<QString, const WatchedMetric*> counts;
        for (const WatchedMetric& metric : source.metrics) {
            if (metric.is_counter && metric.name.endsWith("_count")) {
                counts[MetricName{metric.name.chopped(6) + "_sum", metric.labels}.text()] = &metric;
            }
        }
        for (const WatchedMetric& metric : source.metrics) {
            const QString name = metric.text();
            if (const WatchedMetric* count = counts.value(name)) {
                visit({source.name, MetricName{metric.name.chopped(4), metric.labels}.text(), Kind::Mean},
                      &metric, [&](const TimeGrid& grid) { return mean_trace(metric, *count, grid); });
            } else {
                visit({source.name, name, metric.is_counter ? Kind::Rate : Kind::Level}, &metric,
                      [&](const TimeGrid& grid) { return trace_of(metric, metric.is_counter, grid); });
            }
        }
    }
}

std::optional<Suspect> as_suspect(const ChartedMetric& metric, const MetricTrace& trace,
                                  const KneeWindows& windows) {
    const auto trend = light_trend(trace, windows);
    const std::vector<double> over = values_in(trace, windows.over);
    const std::vector<double> onset = values_in(trace, windows.onset());
    if (!trend || over.size() < 3 || onset.empty()) {
        return std::nullopt;
    }
    const double before = median(values_in(trace, windows.light));
    const double after = median(over);
    // Whatever counts requests grows with the load by itself.
    const double expected = std::max(before, trend->at(median(values_in(windows.load, windows.over))));
    const bool jumps = quantile(over, 0.25) > 0 &&
                       after > 2 * expected + 2 * beyond_chance * trend->scatter &&
                       std::ranges::max(onset) >
                           1.5 * std::max(before, trend->at(*windows.knee)) + beyond_chance * trend->scatter;
    const bool is_ceiling = metric.kind == ChartedMetric::Kind::Level && after > 0 && before < 0.8 * after &&
                            median(onset) == after && quantile(over, 0.2) == after &&
                            std::ranges::max(over) == after && trend->at(*windows.knee) > 0.6 * after &&
                            trend->idle < 0.5 * after;
    return jumps || is_ceiling ? std::optional(Suspect{metric, is_ceiling, before, after}) : std::nullopt;
}

} // namespace

std::vector<ChartedMetric> timing_spans(const Run& run) {
    std::set<QByteArray> names;
    for (const Traffic& step : run.totals.traffic) {
        std::ranges::copy(step.server_timing.entries() | std::views::keys, std::inserter(names, names.end()));
    }
    std::vector<ChartedMetric> spans;
    std::ranges::transform(names, std::back_inserter(spans), [](const QByteArray& name) {
        return ChartedMetric{"Server-Timing", name, ChartedMetric::Kind::Span};
    });
    return spans;
}

std::vector<ChartedMetric> charted_metrics(const Run& run) {
    std::vector<ChartedMetric> all;
    visit_charted(run, [&](const ChartedMetric& metric, const WatchedMetric*, const MakeTrace&) {
        all.push_back(metric);
    });
    return all;
}

MetricTrace trace_of(const ChartedMetric& metric, const Run& run, const TimeGrid& grid) {
    MetricTrace trace;
    visit_charted(run, [&](const ChartedMetric& each, const WatchedMetric*, const MakeTrace& make) {
        if (each == metric) {
            trace = make(grid);
        }
    });
    return trace;
}

std::vector<Suspect> find_suspects(const Run& run, const TimeGrid& grid, const KneeWindows& windows,
                                   const QSet<QString>& explained) {
    // Every overload has more connections, memory and failures, and those say nothing of its cause. What
    // can fill on a machine is a known resource.
    static const QRegularExpression symptom(
        "^(node_|go_(memstats|gc)|promhttp|local_resident|nginx_connections|haproxy_)|"
        "_(fds|memory_bytes)\\b|refused|error|fail|code=\"[45]|status=\"[45]");
    static const QRegularExpression telling("wait|queue|pending|pool|busy|active|in_?use|lock|lag|throttl");
    constexpr std::size_t max_suspects = 5;
    std::vector<Suspect> found;
    visit_charted(run, [&](const ChartedMetric& metric, const WatchedMetric* series, const MakeTrace& make) {
        if (series == nullptr || (series->samples.size() > 2 && !explained.contains(series->text()) &&
                                  !metric.name.contains(symptom))) {
            if (const auto suspect = as_suspect(metric, make(grid), windows)) {
                found.push_back(*suspect);
            }
        }
    });
    std::ranges::stable_sort(found, std::greater(), [](const Suspect& each) {
        return std::tuple(each.is_ceiling, each.metric.kind == ChartedMetric::Kind::Span,
                          each.metric.name.contains(telling), each.after / (each.before + each.after / 1000));
    });
    found.resize(std::min(found.size(), max_suspects));
    return found;
}

} // namespace kneepoint
