#include "ui/charts/scene_charts.h"

#include "core/base/format.h"
#include "ui/charts/detail_charts.h"
#include "ui/charts/measured.h"
#include "ui/theme.h"

#include <QObject>

namespace kneepoint {
namespace {

QList<QPointF> shares(QList<QPointF> part, const QList<QPointF>& whole) {
    for (qsizetype i = 0; i < part.size(); ++i) {
        part[i].setY(whole[i].y() > 0 ? part[i].y() / whole[i].y() : gap);
    }
    return part;
}

double end_of_answers_s(const Simulation& simulation) {
    return simulation.last_answer_s > simulation.duration_s + 0.25 ? simulation.last_answer_s
                                                                   : simulation.duration_s;
}

QString legend_word(Scene::Basis basis) {
    const std::array words{QObject::tr("assumed"), QObject::tr("fitted"), QObject::tr("predicted"),
                           QObject::tr("what if")};
    return words.at(static_cast<std::size_t>(basis));
}

template <typename CountOf>
Curve model_curve(const Scene& scene, const Simulation& simulation, CountOf count_of) {
    return {.label = simulation.model->title,
            .colour = colour_of(*simulation.model),
            .points = rates(end_of_answers_s(simulation),
                            [&](std::size_t i) {
                                return i < simulation.seconds.size()
                                           ? std::invoke(count_of, simulation.seconds[i])
                                           : 0;
                            }),
            .stroke = Qt::DashLine,
            .width = 1.6,
            .group = legend_word(scene.basis)};
}

Curve latency_curve(const Scene& scene, const Simulation& simulation) {
    Curve curve = model_curve(scene, simulation, &SimulatedSecond::ok);
    for (qsizetype i = 0; i < curve.points.size(); ++i) {
        curve.points[i].setY(simulation.p50_ms(i).value_or(gap));
    }
    return curve;
}

ChartSpec load_chart(const Scene& scene) {
    if (const auto& sizes = scene.plan.body_bytes) {
        return {.title = QObject::tr("Body"),
                .unit = QObject::tr("bytes, at %1 VU/s").arg(format_number(scene.plan.profile.peak())),
                .curves = {{QObject::tr("size"), colour::blue, outline_of(*sizes)}}};
    }
    ChartSpec chart{.title = QObject::tr("Load"),
                    .unit = QObject::tr("VU/s"),
                    .placeholder = QObject::tr("What the users send appears here.")};
    if (!scene.plan.closed) {
        chart.curves.push_back(
            {QObject::tr("planned"), colour::muted, outline_of(scene.plan.profile), Qt::DashLine, 1.2});
    }
    if (scene.report) {
        const Measured run(scene.report->run);
        chart.curves.push_back({QObject::tr("sent"), colour::blue,
                                run.by_plan([](const Second& second) { return second.sent; })});
        if (scene.report->run.totals.dropped.total() > 0) {
            chart.curves.push_back(
                {QObject::tr("dropped"), colour::vermilion,
                 run.by_plan([](const Second& second) { return second.dropped.total(); })});
        }
    }
    return chart;
}

ChartSpec throughput_chart(const Scene& scene) {
    ChartSpec chart{.title = QObject::tr("Throughput"),
                    .unit = QObject::tr("ok per second"),
                    .placeholder = QObject::tr("Throughput appears here when you press Run.")};
    if (scene.report) {
        chart.curves.push_back(
            {QObject::tr("measured"), colour::green,
             Measured(scene.report->run).by_completion([](const Second::Side& side) { return side.ok; }),
             Qt::SolidLine, 3});
    }
    for (const Simulation& simulation : scene.simulations) {
        chart.curves.push_back(model_curve(scene, simulation, &SimulatedSecond::ok));
    }
    return chart;
}

void add_measured_errors(ChartSpec& chart, const Run& run) {
    const std::array colours{colour::vermilion, colour::blue, colour::sky, colour::muted};
    const Measured measured(run);
    auto causes = run.totals.completed_here.failures.commonest_first();
    std::erase_if(causes, [](const auto& entry) { return entry.first == Cause::Stopped; });
    const bool too_many = causes.size() > colours.size();
    causes.resize(too_many ? colours.size() - 1 : causes.size());
    // In a fixed order, so that two causes do not swap colours as one overtakes the other.
    std::ranges::sort(causes, std::greater());
    const auto add = [&](const QString& label, const auto& count_of) {
        chart.curves.push_back({.label = label,
                                .colour = colours.at(chart.curves.size()),
                                .points = measured.by_completion(count_of),
                                .filled = true});
    };
    for (const auto& entry : causes) {
        add(label_of(entry.first), [&](const Second::Side& side) { return side.failures.of(entry.first); });
    }
    if (too_many || causes.empty()) {
        add(too_many ? QObject::tr("other") : QObject::tr("errors"), [&](const Second::Side& side) {
            std::int64_t rest = side.failures.total_judged();
            for (const auto& entry : causes) {
                rest -= side.failures.of(entry.first);
            }
            return rest;
        });
    }
    const auto failed =
        measured.by_completion([](const Second::Side& side) { return side.failures.total_judged(); });
    const auto ended = measured.by_completion(
        [](const Second::Side& side) { return side.ok + side.failures.total_judged(); });
    chart.curves.push_back({.label = QObject::tr("error rate"),
                            .colour = colour::text,
                            .points = shares(failed, ended),
                            .width = 1.2,
                            .is_share = true});
}

ChartSpec errors_chart(const Scene& scene) {
    ChartSpec chart{.title = QObject::tr("Errors"),
                    .unit = QObject::tr("per second"),
                    .placeholder = QObject::tr("Errors appear here when you press Run.")};
    if (scene.report) {
        add_measured_errors(chart, scene.report->run);
    }
    for (const Simulation& simulation : scene.simulations) {
        Curve curve = model_curve(scene, simulation, &SimulatedSecond::failed);
        chart.curves.push_back(curve);
        curve.points = shares(curve.points, model_curve(scene, simulation, [](const SimulatedSecond& second) {
                                                return second.ok + second.failed;
                                            }).points);
        curve.is_share = true;
        curve.stroke = Qt::DotLine;
        curve.width = 1.2;
        chart.curves.push_back(curve);
    }
    if (!scene.simulations.empty()) {
        chart.curves.push_back({.label = QObject::tr("as a rate"),
                                .colour = colour::muted,
                                .stroke = Qt::DotLine,
                                .width = 1.2,
                                .group = chart.curves.back().group});
    }
    return chart;
}

ChartSpec latency_chart(const Scene& scene) {
    ChartSpec chart{.title = QObject::tr("Latency"),
                    .unit = QObject::tr("ms, of ok VUs"),
                    .placeholder = QObject::tr("Latency appears here when you press Run.")};
    if (scene.report && scene.report->run.totals.completed_here.ok() == 0) {
        chart.placeholder = QObject::tr("No VU has succeeded.");
    } else if (scene.report) {
        const Measured run(scene.report->run);
        chart.placeholder.clear();
        chart.curves = {
            {"p50", colour::blue, run.latency(&LatencyFigures::p50)},
            {"p90", colour::green, run.latency(&LatencyFigures::p90), Qt::SolidLine, 1.4},
            {"p99", colour::sky, run.latency(&LatencyFigures::p99), Qt::SolidLine, 1.4},
            {QObject::tr("max"), colour::faint, run.latency(&LatencyFigures::max), Qt::SolidLine, 1}};
    }
    for (const Simulation& simulation : scene.simulations) {
        if (simulation.parameters.light_ms) {
            chart.curves.push_back(latency_curve(scene, simulation));
            chart.curves.back().group += " p50";
        }
    }
    return chart;
}

} // namespace

std::vector<Marker> markers_of(const Scene& scene) {
    std::vector<Marker> markers = event_markers(scene.plan);
    if (scene.unknown_from_s) {
        markers.push_back({*scene.unknown_from_s, QObject::tr("not known from here"), colour::muted});
    }
    if (!scene.report || scene.basis == Scene::Basis::WhatIf) {
        if (const auto time_s = scene.plan.profile.first_time_at_least(scene.capacity.value_or(INFINITY))) {
            markers.push_back({*time_s, QObject::tr("capacity"), colour::amber});
        }
        return markers;
    }
    if (const auto& time_s = scene.report->verdict.time_s) {
        markers.push_back({*time_s, scene.plan.closed ? QObject::tr("peak") : QObject::tr("breaking point"),
                           colour::vermilion});
    }
    if (const RunInfo& info = scene.report->run.info; info.state != RunState::Finished) {
        markers.push_back({info.state == RunState::Running ? info.observed_s : info.duration_s,
                           {},
                           colour::muted,
                           Qt::SolidLine});
    }
    return markers;
}

QStringList chart_names() {
    return {"load", "throughput", "errors", "latency"};
}

TimeRange time_range_of(const Scene& scene) {
    double end_s = scene.plan.profile.duration_s();
    if (scene.report) {
        const RunInfo& info = scene.report->run.info;
        end_s = info.state == RunState::Running ? std::max(end_s, info.observed_s) : end_of_answers_s(info);
    }
    if (!scene.simulations.empty() && (!scene.report || scene.basis == Scene::Basis::WhatIf)) {
        end_s = std::max(end_s, end_of_answers_s(scene.simulations.front()));
    }
    return {0, std::max(1.0, end_s)};
}

std::vector<ChartSpec> charts_of(const Scene& scene) {
    std::vector charts{load_chart(scene), throughput_chart(scene), errors_chart(scene), latency_chart(scene)};
    for (std::size_t i = 0; i < charts.size(); ++i) {
        if (scene.report && scene.report->run.info.state == RunState::Running) {
            charts[i].placeholder = QObject::tr("Waiting for the first answers…");
        }
        charts[i].name = chart_names().at(static_cast<qsizetype>(i));
        charts[i].time = time_range_of(scene);
        charts[i].markers = markers_of(scene);
        if (scene.plan.warmup_s > 0) {
            charts[i].bands = {{{0, scene.plan.warmup_s}, QObject::tr("warm-up")}};
        }
    }
    if (scene.plan.closed) {
        charts.push_back(scalability_chart(scene));
    }
    return charts;
}

std::vector<ChartSpec> bare_charts(const Scene& scene, const QString& label, const QColor& colour) {
    const Measured run(scene.report->run);
    std::vector<ChartSpec> charts = charts_of(scene);
    charts.resize(chart_names().size());
    charts[0].title = QObject::tr("Load");
    charts[0].unit = QObject::tr("VU/s");
    charts[0].curves = {{label, colour, run.by_plan([](const Second& second) { return second.sent; })}};
    charts[1].curves = {{label, colour, run.by_completion([](const Second::Side& side) { return side.ok; })}};
    charts[2].curves = {{label, colour, run.by_completion([](const Second::Side& side) {
                             return side.failures.total_judged();
                         })}};
    charts[3].curves = {{label + " p50", colour, run.latency(&LatencyFigures::p50)},
                        {label + " p99", colour, run.latency(&LatencyFigures::p99), Qt::DotLine, 1.2}};
    for (ChartSpec& chart : charts) {
        chart.markers.clear();
        if (const auto& time_s = scene.report->verdict.time_s) {
            chart.markers.push_back({*time_s, QObject::tr("%1 breaks").arg(label), colour});
        }
    }
    return charts;
}

std::vector<ChartSpec> residual_charts(const Scene& scene) {
    const Measured run(scene.report->run);
    const QList<QPointF> served = run.by_completion([](const Second::Side& side) { return side.ok; });
    const QList<QPointF> p50 = run.latency(&LatencyFigures::p50);
    const auto residual = [](Curve curve, const QList<QPointF>& measured) {
        // The last point may stand for another length of time on each side.
        curve.points.resize(std::max<qsizetype>(0, std::min(curve.points.size(), measured.size()) - 1));
        for (qsizetype i = 0; i < curve.points.size(); ++i) {
            curve.points[i].setY(measured[i].y() - curve.points[i].y());
        }
        curve.group.clear();
        return curve;
    };
    const TimeRange time{
        0,
        std::max({1.0, scene.report->run.info.observed_s,
                  scene.report->run.info.state == RunState::Running ? scene.plan.profile.duration_s() : 0})};
    const QString none = QObject::tr("No model is drawn.");
    ChartSpec throughput{"throughput_residuals",
                         QObject::tr("Throughput residuals"),
                         QObject::tr("measured less model"),
                         time,
                         {},
                         markers_of(scene),
                         none};
    ChartSpec latency{"latency_residuals",
                      QObject::tr("Latency residuals"),
                      QObject::tr("ms of p50"),
                      time,
                      {},
                      markers_of(scene),
                      none};
    for (const Simulation& simulation : scene.simulations) {
        throughput.curves.push_back(residual(model_curve(scene, simulation, &SimulatedSecond::ok), served));
        if (simulation.parameters.light_ms) {
            latency.curves.push_back(residual(latency_curve(scene, simulation), p50));
        }
    }
    return {throughput, latency};
}

QColor colour_of(const Model& model) {
    const std::array colours{colour::amber, colour::purple, colour::indigo, colour::rose,
                             colour::wine,  colour::teal,   colour::olive};
    return colours.at(std::ranges::find(models(), &model) - models().begin());
}

std::vector<Marker> event_markers(const Plan& plan) {
    std::vector<Marker> markers;
    std::ranges::transform(plan.events, std::back_inserter(markers), [](const Event& event) {
        return Marker{event.time_s, label_of(event).left(24), colour::text, Qt::DashDotLine};
    });
    return markers;
}

QList<QPointF> outline_of(const Profile& profile) {
    QList<QPointF> outline;
    for (const Point& point : profile.points()) {
        if (outline.isEmpty() && point.time_s > 0) {
            outline << QPointF(0, 0) << QPointF(point.time_s, 0);
        }
        outline.append({point.time_s, point.level});
    }
    return outline;
}

} // namespace kneepoint
