#include "ui/charts/step_charts.h"

#include "ui/charts/measured.h"
#include "ui/charts/timeline.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr std::size_t max_steps = 4;

std::vector<Part> busiest_steps(const Run& run) {
    std::vector<Part> steps = parts_of(run.plan);
    std::erase_if(steps, [](const Part& part) { return part.is_block; });
    std::ranges::stable_sort(steps, std::greater(),
                             [&](Part step) { return time_in_ms(outcomes_of(run, step)); });
    steps.resize(std::min(steps.size(), max_steps));
    std::ranges::sort(steps, {}, &Part::index);
    return steps;
}

/// Steps are numbered, since curves with the same label are hidden together. A long label loses its query,
/// and is cut at its start, since a path's end tells more.
QString legend_of(const Plan& plan, Part part) {
    constexpr int longest = 22;
    const QString whole =
        part.is_block ? label_of(plan, part).simplified() : brief_label_of(node_of(plan, part));
    const QString label = whole.size() > longest ? whole.section('?', 0, 0) : whole;
    return (part.is_block ? QString() : QString("%1. ").arg(part.index + 1)) +
           (label.size() > longest ? "…" + label.right(longest - 1) : label);
}

} // namespace

std::vector<ChartSpec> stream_charts(const Scene& scene) {
    const Run& run = scene.report->run;
    std::vector<ChartSpec> charts;
    for (const StepFigure figure :
         {StepFigure::FirstEvent, StepFigure::EventGap, StepFigure::FirstToken, StepFigure::TimePerToken}) {
        const auto index = static_cast<std::size_t>(figure);
        std::array<QList<QPointF>, 2> points;
        bool has_any = false;
        for (std::size_t i = 0; i < run.series.size() && static_cast<double>(i) < run.info.duration_s; ++i) {
            const auto& all = run.series[i].figures_ms;
            const auto times = index < all.size() ? all[index] : std::nullopt;
            has_any = has_any || times;
            points[0].append({static_cast<double>(i) + 0.5, times ? times->first : gap});
            points[1].append({static_cast<double>(i) + 0.5, times ? times->second : gap});
        }
        if (const QString label = label_of(figure); has_any) {
            ChartSpec& chart = charts.emplace_back(chart_over_time(
                scene, key_of(figure).chopped(3), label.left(1).toUpper() + label.mid(1), {}));
            chart.quantity = ChartSpec::Quantity::Milliseconds;
            chart.curves = {{"p50", distinct_colours[0], points[0]}, {"p95", distinct_colours[1], points[1]}};
        }
    }
    if (const std::vector<std::int64_t> open = open_sockets(run); !open.empty()) {
        std::array<QList<QPointF>, 3> points;
        for (std::size_t i = 0; i < open.size() && static_cast<double>(i + 1) < run.info.duration_s; ++i) {
            const auto time_s = static_cast<double>(i);
            points[0].append({time_s + 1, static_cast<double>(open[i])});
            points[1].append(
                {time_s + 0.5, static_cast<double>(run.series[i].count_of(StepCount::MessagesOut))});
            points[2].append(
                {time_s + 0.5, static_cast<double>(run.series[i].count_of(StepCount::MessagesIn))});
        }
        charts
            .emplace_back(chart_over_time(scene, "open_websockets", QObject::tr("WebSockets"),
                                          QObject::tr("open at once")))
            .curves = {{QObject::tr("Open"), distinct_colours[0], points[0]}};
        charts
            .emplace_back(
                chart_over_time(scene, "messages", QObject::tr("Messages"), QObject::tr("per second")))
            .curves = {{QObject::tr("Sent"), distinct_colours[0], points[1]},
                       {QObject::tr("Received"), distinct_colours[1], points[2]}};
    }
    return charts;
}

std::vector<ChartSpec> step_charts(const Scene& scene, std::vector<Part> parts) {
    const Run& run = scene.report->run;
    const Measured measured(run);
    const bool leaves_some_out = parts.empty() && step_count(run.plan) > max_steps;
    parts = parts.empty() ? busiest_steps(run) : parts;
    std::vector<ChartSpec> charts;
    const auto add = [&](const char* name, const QString& title, const QString& unit, const auto& points_of) {
        ChartSpec chart{name, title, unit, time_range_of(scene), {}, markers_of(scene)};
        for (const Part& part : parts) {
            chart.curves.push_back({legend_of(run.plan, part),
                                    distinct_colours.at(chart.curves.size() % distinct_colours.size()),
                                    points_of(part), Qt::SolidLine, part.is_block ? 3 : 1.6});
        }
        chart.bands = bands_of(scene);
        chart.quantity = charts.size() < 2 ? ChartSpec::Quantity::Rate : ChartSpec::Quantity::Milliseconds;
        chart.note = leaves_some_out && charts.empty()
                         ? QObject::tr("The %1 requests that took the most time.").arg(max_steps)
                         : QString();
        charts.push_back(std::move(chart));
    };
    add("step_throughput", QObject::tr("Throughput"), QObject::tr("ok per second"),
        [&](Part part) { return measured.by_completion(part, &PartSecond::ok); });
    add("step_errors", QObject::tr("Errors"), QObject::tr("per second"),
        [&](Part part) { return measured.by_completion(part, &PartSecond::failed); });
    add("step_p50", QObject::tr("p50 latency"), {},
        [&](Part part) { return measured.latency(part, &PartSecond::p50_ms); });
    const bool has_p95 = keeps_p95_by_part(run);
    add(has_p95 ? "step_p95" : "step_p99", has_p95 ? QObject::tr("p95 latency") : QObject::tr("p99 latency"),
        {}, [&](Part part) {
            return measured.latency(part, has_p95 ? &PartSecond::p95_ms : &PartSecond::p99_ms);
        });
    std::ranges::move(stream_charts(scene), std::back_inserter(charts));
    return charts;
}

} // namespace kneepoint
