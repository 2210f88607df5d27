#include "ui/charts/recovery_charts.h"

#include "core/base/format.h"
#include "ui/charts/measured.h"

#include <QObject>

namespace kneepoint {
namespace {

ChartSpec loop_chart(const SpikeRecovery& result) {
    ChartSpec chart{.name = "loop",
                    .title = QObject::tr("Throughput against load"),
                    .unit = QObject::tr("ok per second"),
                    .placeholder = QObject::tr("Is the way down the same as the way up?"),
                    .x_unit = QObject::tr("VU/s")};
    const auto& capacity = result.capacity.verdict.breaking_point;
    if (!capacity) {
        chart.time = {0, 100};
        return chart;
    }
    const Run& ramp = result.capacity.ramp->run;
    Curve up{QObject::tr("on the way up"), colour::blue};
    for (std::size_t i = 0; i < static_cast<std::size_t>(ramp.info.duration_s); ++i) {
        up.points.append({static_cast<double>(ramp.series[i].planned()),
                          static_cast<double>(ramp.series[i].completed_here.ok)});
    }
    Curve down{QObject::tr("after a spike"), colour::vermilion, {}, Qt::NoPen};
    for (const SpikeTrial& trial : result.trials) {
        if (trial.recovered) {
            down.points.append({trial.rate, trial.throughput});
        }
    }
    for (Curve* curve : {&up, &down}) {
        std::ranges::stable_sort(curve->points, {}, &QPointF::x);
    }
    chart.time = {0, 1.5 * capacity->value};

    // What stays down under one load stays down under any higher one.
    Curve way_down{QObject::tr("on the way down"), colour::vermilion, QList<QPointF>{{0, 0}} + down.points,
                   Qt::DashLine, 1.6};
    if (const auto& below = result.recovers_below; below && result.metastable == true) {
        const auto stuck = std::ranges::upper_bound(way_down.points, below->value, {}, &QPointF::x);
        const double floor = stuck != way_down.points.end() ? stuck->y() : NAN;
        way_down.points.insert(way_down.points.insert(stuck, {below->value, floor}),
                               {below->value, below->value});
        way_down.points.append({chart.time.to_s, way_down.points.last().y()});
        chart.markers.push_back({below->value, QObject::tr("recovers"), colour::green});
    }
    chart.markers.push_back({capacity->value, QObject::tr("capacity"), colour::amber});
    chart.curves = {up, way_down, down};
    return chart;
}

ChartSpec trials_chart(const SpikeRecovery& result) {
    ChartSpec chart{.name = "trials",
                    .title = QObject::tr("Each spike"),
                    .unit = QObject::tr("ok per second, by the load that followed"),
                    .placeholder = QObject::tr("How long does it stay down under each load?")};
    chart.time = {0, 10};
    for (const SpikeTrial& trial : result.trials) {
        const Run& run = trial.report->run;
        const QList<QPointF> ok =
            Measured(run).by_completion([](const Second::Side& side) { return side.ok; });
        chart.curves.push_back({QObject::tr("%1 VU/s").arg(format_number(trial.rate)),
                                distinct_colours.at(chart.curves.size() % distinct_colours.size()),
                                cut_to(ok, {0, std::floor(run.info.duration_s) - 0.5}), Qt::SolidLine, 1.6});
        chart.time.to_s = std::max(chart.time.to_s, run.info.duration_s);
        chart.bands = {{{0, result.spike_s}, QObject::tr("spike")}};
    }
    return chart;
}

} // namespace

std::vector<ChartSpec> recovery_charts(const SpikeRecovery& result) {
    // A grid's first chart sets the range of its zoom, which only one over time has.
    return {trials_chart(result), loop_chart(result)};
}

} // namespace kneepoint
