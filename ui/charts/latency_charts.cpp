#include "ui/charts/latency_charts.h"

#include <QObject>

namespace kneepoint {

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
                    .unit = QObject::tr("ms, of ok VUs"),
                    .time = {0, 1.05 * std::max(1.0, levels.peak())},
                    .placeholder = QObject::tr("This appears here with the first responses."),
                    .x_unit = label_of(unit_of(scene.plan))};
    if (!scene.report) {
        return chart;
    }
    const Run& run = scene.report->run;
    chart.curves = {{"p50", colour::blue, {}, Qt::NoPen}, {"p99", colour::sky, {}, Qt::NoPen}};
    for (std::size_t i = 0; i < static_cast<std::size_t>(run.info.duration_s); ++i) {
        if (const auto& latency = run.series[i].planned_here.latency_ms) {
            const double level =
                levels.area_until(static_cast<double>(i + 1)) - levels.area_until(static_cast<double>(i));
            chart.curves[0].points.append({level, latency->p50});
            chart.curves[1].points.append({level, latency->p99});
        }
    }
    for (Curve& curve : chart.curves) {
        std::ranges::stable_sort(curve.points, {}, &QPointF::x);
    }
    if (const auto& point = scene.report->verdict.breaking_point;
        point && unit_of(scene.plan) == Unit::Rate) {
        chart.markers.push_back({point->value, QObject::tr("breaking point"), colour::vermilion});
    }
    return chart;
}

} // namespace kneepoint
