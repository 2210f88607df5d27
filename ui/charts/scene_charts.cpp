#include "ui/charts/scene_charts.h"

#include "core/base/format.h"
#include "ui/charts/detail_charts.h"
#include "ui/charts/measured.h"
#include "ui/charts/model_curves.h"
#include "ui/charts/timeline.h"

#include <QObject>

#include <span>

namespace kneepoint {
namespace {

QList<QPointF> shares(QList<QPointF> part, const QList<QPointF>& whole) {
    for (qsizetype i = 0; i < part.size(); ++i) {
        part[i].setY(whole[i].y() > 0 ? part[i].y() / whole[i].y() : gap);
    }
    return part;
}

/// The best model, and those that the user has asked for.
std::vector<const Simulation*> leading_models(const Scene& scene) {
    std::vector<const Simulation*> leading;
    for (const Simulation& each : scene.simulations) {
        if (leading.empty() || scene.choice.is_asked_for(each.model)) {
            leading.push_back(&each);
        }
    }
    return leading;
}

ChartSpec load_chart(const Scene& scene) {
    if (const BodySizeLoad* growing = growing_body(scene.plan)) {
        return {.title = QObject::tr("Body"),
                .unit = QObject::tr("bytes, at %1 VU/s").arg(format_number(scene.profile.peak())),
                .curves = {{QObject::tr("size"), colour::blue, outline_of(growing->profile)}}};
    }
    ChartSpec chart{.title = QObject::tr("Load"),
                    .unit = QObject::tr("VU/s"),
                    .placeholder = QObject::tr("What the users send appears here.")};
    if (!is_closed(scene.plan)) {
        chart.curves.push_back(
            {QObject::tr("planned"), colour::muted, outline_of(scene.profile), Qt::DashLine, 1.2});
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
    const std::array colours{colour::vermilion, colour::blue, colour::muted};
    const Measured measured(run);
    auto causes = run.totals.completed_here.failures.commonest_first();
    std::erase_if(causes, [](const auto& entry) { return !is_judged(entry.first); });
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
                            .is_share = true,
                            .hidden = true});
}

ChartSpec errors_chart(const Scene& scene) {
    ChartSpec chart{.title = QObject::tr("Errors"),
                    .unit = QObject::tr("per second"),
                    .placeholder = QObject::tr("Errors appear here when you press Run.")};
    if (scene.report) {
        add_measured_errors(chart, scene.report->run);
    }
    for (const Simulation* simulation : leading_models(scene)) {
        chart.curves.push_back(model_curve(scene, *simulation, &SimulatedSecond::failed));
    }
    return chart;
}

ChartSpec latency_chart(const Scene& scene) {
    ChartSpec chart{.title = QObject::tr("Latency"),
                    .unit = QObject::tr("of ok VUs"),
                    .placeholder = QObject::tr("Latency appears here when you press Run.")};
    if (scene.report && scene.report->run.totals.completed_here.ok() == 0) {
        chart.placeholder = QObject::tr("No VU has succeeded.");
    } else if (scene.report) {
        const Measured run(scene.report->run);
        chart.placeholder.clear();
        chart.curves = {
            {"p50", colour::blue, run.latency(&LatencyFigures::p50)},
            {"p95", colour::purple, run.latency(&LatencyFigures::p95)},
            {"p99", colour::sky, run.latency(&LatencyFigures::p99), Qt::SolidLine, 1.4},
            {QObject::tr("max"), colour::faint, run.latency(&LatencyFigures::max), Qt::SolidLine, 1}};
        chart.curves.back().hidden = true;
    }
    for (const Simulation* simulation : leading_models(scene)) {
        if (simulation->parameters.light_ms) {
            chart.curves.push_back(latency_curve(scene, *simulation));
            chart.curves.back().group += " p50";
        }
    }
    return chart;
}

} // namespace

QStringList chart_names() {
    return {"load", "throughput", "errors", "latency"};
}

ChartSpec activity_chart(const Scene& scene) {
    ChartSpec chart{"activity",
                    QObject::tr("Requests and users"),
                    {},
                    time_range_of(scene),
                    {},
                    markers_of(scene),
                    QObject::tr("This appears here with the first responses.")};
    chart.bands = bands_of(scene);
    if (!scene.report) {
        return chart;
    }
    const Run& run = scene.report->run;
    const auto requests = Measured(run).by_plan([has_steps = counts_steps(run.plan)](const Second& second) {
        return !has_steps
                   ? second.sent
                   : std::transform_reduce(second.steps.begin(), second.steps.end(), std::int64_t{0},
                                           std::plus(), [](const PartSecond& step) { return step.begun; });
    });
    QList<QPointF> users;
    for (std::int64_t under_way = 0;
         const Second& second :
         std::span(run.series).first(std::min<std::size_t>(run.series.size(), requests.size()))) {
        under_way += second.sent - second.completed_here.ok - second.completed_here.failures.total();
        users.append({requests[users.size()].x(), static_cast<double>(under_way)});
    }
    chart.curves = {{QObject::tr("requests sent a second"), colour::blue, requests},
                    {QObject::tr("VUs under way"), colour::amber, users}};
    return chart;
}

std::vector<ChartSpec> charts_of(const Scene& scene) {
    std::vector charts{load_chart(scene), throughput_chart(scene), errors_chart(scene), latency_chart(scene)};
    for (std::size_t i = 0; i < charts.size(); ++i) {
        if (scene.report && scene.report->run.info.state == RunState::Running) {
            charts[i].placeholder = QObject::tr("Waiting for the first responses…");
        }
        charts[i].name = chart_names().at(static_cast<qsizetype>(i));
        charts[i].time = time_range_of(scene);
        charts[i].markers = markers_of(scene);
        charts[i].bands = bands_of(scene);
        charts[i].quantity = charts[i].name == "latency" ? ChartSpec::Quantity::Milliseconds
                             : i == 0 && growing_body(scene.plan) != nullptr ? ChartSpec::Quantity::Other
                                                                             : ChartSpec::Quantity::Rate;
    }
    if (is_closed(scene.plan)) {
        charts.push_back(scalability_chart(scene));
    }
    return charts;
}

} // namespace kneepoint
