#include "ui/charts/detail_charts.h"

#include "core/base/format.h"
#include "core/report/generator_wording.h"
#include "core/report/scalability_wording.h"
#include "ui/charts/latency_charts.h"
#include "ui/charts/timeline.h"

#include <QObject>

namespace kneepoint {
namespace {

/// One value for each whole second of load.
template <typename ValueOf>
QList<QPointF> by_second(const Run& run, ValueOf value_of) {
    QList<QPointF> points;
    for (std::size_t i = 0; i < static_cast<std::size_t>(run.info.duration_s); ++i) {
        points.append({static_cast<double>(i) + 0.5, static_cast<double>(value_of(run.series[i]))});
    }
    return points;
}

std::vector<Curve> phase_curves(const Run& run) {
    const std::array palette{colour::muted, colour::sky, colour::purple, colour::blue, colour::green};
    std::vector<Curve> curves;
    for (const auto& entry : phase_keys) {
        const auto phase = entry.second;
        curves.push_back(
            {label_of(phase), palette.at(curves.size()), by_second(run, [&](const Second& second) {
                 return second.completed_here.ok > 0 ? second.phases_ms.*phase : NAN;
             })});
        curves.back().hidden = phase == &Phases::tls && run.totals.tls_time.empty();
    }
    return curves;
}

std::vector<Curve> lateness_curves(const Run& run) {
    const auto lateness = [&](float Health::*figure) {
        return by_second(run,
                         [&](const Second& second) { return second.sent > 0 ? second.health.*figure : NAN; });
    };
    return {{"p50", colour::blue, lateness(&Health::lateness_p50_ms)},
            {"p99", colour::sky, lateness(&Health::lateness_p99_ms), Qt::SolidLine, 1.4}};
}

std::vector<Curve> cpu_curves(const Run& run) {
    std::vector<Curve> curves;
    const std::size_t workers = std::max(run.totals.workers.size(), run.info.agents.size());
    for (std::size_t worker = 0; worker < workers; ++worker) {
        const bool is_agent = worker < run.info.agents.size();
        const QString name =
            is_agent ? run.info.agents[worker].name.left(24) : QObject::tr("thread %1").arg(worker + 1);
        curves.push_back({workers <= distinct_colours.size() ? name
                          : is_agent                         ? QObject::tr("each agent")
                                                             : QObject::tr("each thread"),
                          distinct_colours.at(workers <= distinct_colours.size() ? worker : 0),
                          by_second(run, [&](const Second& second) {
                              return worker < second.health.cpu_percent.size()
                                         ? second.health.cpu_percent[worker]
                                         : NAN;
                          })});
    }
    return curves;
}

std::vector<Curve> connection_curves(const Run& run) {
    return {{QObject::tr("open"), colour::blue,
             by_second(run, [](const Second& second) { return second.health.connections; })},
            {QObject::tr("new, a second"), colour::amber,
             by_second(run, [](const Second& second) { return second.health.new_connections; })}};
}

} // namespace

std::vector<ChartSpec> detail_charts(const Scene& scene) {
    std::vector<ChartSpec> charts;
    const auto add = [&](const char* name, const QString& title, const QString& unit,
                         std::vector<Curve> (*curves_of)(const Run&)) {
        charts.push_back({name, title, unit, time_range_of(scene),
                          scene.report ? curves_of(scene.report->run) : std::vector<Curve>(),
                          markers_of(scene), QObject::tr("This appears here when you press Run.")});
    };
    add("phases", QObject::tr("Where the time went"), QObject::tr("mean of ok VUs"), phase_curves);
    charts.back().quantity = ChartSpec::Quantity::Milliseconds;
    add("lateness", QObject::tr("Lateness"), QObject::tr("from a VU's time to its start"), lateness_curves);
    charts.back().quantity = ChartSpec::Quantity::Milliseconds;
    add("cpu", QObject::tr("Generator CPU"), QObject::tr("% of a core"), cpu_curves);
    charts.back().top = 104;
    add("connections", QObject::tr("Connections"), QObject::tr("each takes a descriptor and a port"),
        connection_curves);
    charts.insert(charts.begin() + 2, {distribution_chart(scene), latency_by_load_chart(scene)});
    return charts;
}

Wording detail_wording(const Scene& scene) {
    if (!scene.report) {
        return {QObject::tr("No run to show yet"),
                QObject::tr("Choose a run, or press Run. This page then shows where its time went, and "
                            "whether this machine kept up.")};
    }
    if (scene.report->run.info.imported) {
        return {QObject::tr("Measured by another tool"),
                QObject::tr("Its file does not say whether that tool kept up.")};
    }
    const auto& limit = scene.report->verdict.generator_limit;
    const QString health = describe_health(scene.report->run).join("  ·  ");
    return limit ? Wording{QObject::tr("The generator was a limit"), explain(*limit) + '\n' + health}
                 : Wording{QObject::tr("The generator kept up"), health};
}

ChartSpec scalability_chart(const Scene& scene) {
    const double max_users = std::max(1.0, scene.profile.peak());
    ChartSpec chart{.name = "scalability",
                    .title = QObject::tr("Throughput against users"),
                    .unit = QObject::tr("ok per second"),
                    .time = {0, 1.05 * max_users},
                    .placeholder = scene.report ? QObject::tr("Points appear after the first whole seconds.")
                                                : QObject::tr("Ramp the users, and press Run."),
                    .x_unit = QObject::tr("users")};
    if (!scene.report || !scene.report->verdict.scalability) {
        return chart;
    }
    const Scalability& found = *scene.report->verdict.scalability;
    Curve& measured = chart.curves.emplace_back(Curve{QObject::tr("measured"), colour::green, {}, Qt::NoPen});
    for (const ScalePoint& point : found.points) {
        measured.points.append({point.users, point.throughput});
    }
    if (found.usl) {
        Curve& law = chart.curves.emplace_back(Curve{"USL", colour::indigo, {{0, 0}}, Qt::DashLine, 1.6});
        for (int step = 0; step <= 200; ++step) {
            const double users = std::lerp(1.0, max_users, step / 200.0);
            law.points.append({users, found.usl->at(users)});
        }
        chart.note = describe_usl(found);
    }
    if (found.knee) {
        chart.markers.push_back({found.knee->users, QObject::tr("stops growing"), colour::vermilion});
    }
    return chart;
}

} // namespace kneepoint
