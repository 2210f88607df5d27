#include "ui/charts/latency_charts.h"

#include "core/base/format.h"
#include "core/plan/parts.h"

#include <QObject>

namespace kneepoint {
namespace {

/// The figure that a threshold is about, where runs keep it by the second.
struct SecondFigure {
    const char* threshold;
    double LatencyFigures::*of_vus;
    float PartSecond::*of_part;
};
constexpr std::array<SecondFigure, 5> second_figures{
    {{"p50_ms", &LatencyFigures::p50, &PartSecond::p50_ms},
     {"p95_ms", &LatencyFigures::p95, &PartSecond::p95_ms},
     {"p90_ms", &LatencyFigures::p90, &PartSecond::p90_ms},
     {"p99_ms", &LatencyFigures::p99, &PartSecond::p99_ms},
     {"mean_ms", &LatencyFigures::mean, &PartSecond::mean_ms}}};

/// A dot for each second, of whole VUs or else of one part.
QList<QPointF> dots_by_load(const Run& run, const Profile& levels, const SecondFigure& figure,
                            std::optional<Part> part) {
    QList<QPointF> dots;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const PartSecond own = part ? part_second(run, run.series[i], *part) : PartSecond();
        const double ms =
            part ? own.*figure.of_part
                 : run.series[i].planned_here.latency_ms.value_or(LatencyFigures()).*figure.of_vus;
        // A part's figures are kept by their end, and belong to the load under which they began.
        const double from_s = std::max(0.0, static_cast<double>(i) - own.mean_ms / 1000);
        if (ms > 0 && from_s + 1 <= run.info.duration_s) {
            dots.append({levels.area_until(from_s + 1) - levels.area_until(from_s), ms});
        }
    }
    std::ranges::stable_sort(dots, {}, &QPointF::x);
    return dots;
}

} // namespace

ChartSpec distribution_chart(const Scene& scene) {
    ChartSpec chart{.name = "distribution",
                    .title = QObject::tr("Latency distribution"),
                    .unit = QObject::tr("% done within"),
                    .placeholder = QObject::tr("This appears here with the first responses."),
                    .top = 104,
                    .x_unit = QObject::tr("ms")};
    if (!scene.report) {
        return chart;
    }
    const Outcomes& outcomes = scene.report->run.totals.completed_here;
    double longest_ms = 0;
    for (const auto& [label, ink, latency] :
         {std::tuple(QObject::tr("ok"), colour::blue, &outcomes.ok_latency),
          {QObject::tr("failed"), colour::vermilion, &outcomes.failed_latency}}) {
        if (latency->empty()) {
            continue;
        }
        Curve& curve = chart.curves.emplace_back(Curve{label, ink, {{latency->min_ms(), 0}}});
        // Stop at p99.5: the few slowest would squeeze all the others against the axis.
        for (int step = 1; step < 200; ++step) {
            curve.points.append({latency->percentile_ms(step / 200.0), step / 2.0});
        }
        longest_ms = std::max(longest_ms, curve.points.last().x());
    }
    chart.time = {0, longest_ms > 0 ? 1.05 * longest_ms : 1};
    return chart;
}

ChartSpec latency_by_load_chart(const Scene& scene) {
    const Profile& levels = growing_body(scene.plan) != nullptr ? curve_of(scene.plan.load) : scene.profile;
    ChartSpec chart{.name = "latency_by_load",
                    .title = QObject::tr("Latency against load"),
                    .time = {0, 1.05 * std::max(1.0, levels.peak())},
                    .placeholder = QObject::tr("This appears here with the first responses."),
                    .x_unit = label_of(unit_of(scene.plan)),
                    .quantity = ChartSpec::Quantity::Milliseconds};
    if (!scene.report) {
        return chart;
    }
    const Run& run = scene.report->run;
    constexpr std::array colours{colour::purple, colour::blue};
    for (const Threshold& goal : run.plan.thresholds) {
        const auto* figure = std::ranges::find(second_figures, goal.name, &SecondFigure::threshold);
        const std::vector<Part> parts = parts_of(run.plan, goal);
        if (figure == second_figures.end() || goal.figure || parts.size() > 1 ||
            chart.curves.size() == 2 * colours.size()) {
            continue;
        }
        const Ink ink = colours.at(chart.curves.size() / 2);
        const bool is_of_vus = parts.empty() || is_whole_vu(run.plan, parts.front());
        chart.curves.push_back(
            {(is_of_vus ? QString() : brief_label_of(node_of(run.plan, parts.front())).right(20) + ' ') +
                 goal.name.chopped(3),
             ink, dots_by_load(run, levels, *figure, is_of_vus ? std::nullopt : std::optional(parts.front())),
             Qt::NoPen});
        // On a linear scale, the goal's line could not be told from the axis.
        constexpr double far_over = 20;
        if (std::ranges::any_of(chart.curves.back().points,
                                [&](QPointF dot) { return dot.y() > far_over * goal.limit; }) &&
            goal.limit > 0) {
            chart.is_logarithmic = true;
            chart.unit = QObject::tr("on a log scale");
        }
        chart.curves.push_back({QObject::tr("goal %1").arg(format_latency(goal.limit)),
                                ink,
                                {{0, goal.limit}, {chart.time.to_s, goal.limit}},
                                Qt::DotLine,
                                1.4});
    }
    if (chart.curves.empty()) {
        chart.curves = {{"p95", colour::purple, dots_by_load(run, levels, second_figures[1], {}), Qt::NoPen},
                        {"p50", colour::blue, dots_by_load(run, levels, second_figures[0], {}), Qt::NoPen}};
    }
    if (const auto& point = scene.report->verdict.breaking_point;
        point && unit_of(scene.plan) == Unit::Rate) {
        chart.markers.push_back({point->value, QObject::tr("breaking point"), colour::vermilion});
    }
    return chart;
}

} // namespace kneepoint
