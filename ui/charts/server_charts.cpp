#include "ui/charts/server_charts.h"

#include "core/report/diagnosis_wording.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/timeline.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr std::size_t max_resource_curves = 5;

QList<QPointF> points_of(const MetricTrace& trace, const TimeGrid& grid, double factor = 1) {
    QList<QPointF> points;
    for (std::size_t cell = 1; cell < trace.size(); ++cell) {
        points.append({std::midpoint(grid.from_s(cell), grid.to_s(cell)), factor * trace[cell]});
    }
    return points;
}

/// Curves with one label are hidden together, so a name that repeats gets its source.
QString resource_legend(const Diagnosis& diagnosis, const ResourceFinding& resource) {
    const bool repeats = std::ranges::count(diagnosis.resources, resource.use.name,
                                            [](const ResourceFinding& each) { return each.use.name; }) > 1;
    return title_of(resource).remove(QRegularExpression("^The ")) +
           (repeats ? " · " + resource.use.source : QString());
}

void add_resource_charts(const Scene& scene, std::vector<ChartSpec>& charts) {
    const Diagnosis& diagnosis = scene.report->diagnosis;
    ChartSpec use =
        chart_over_time(scene, "utilisation", QObject::tr("Utilisation"), QObject::tr("% of each limit"));
    ChartSpec waiting =
        chart_over_time(scene, "waiting", QObject::tr("Waiting"), QObject::tr("requests in each queue"));
    use.top = 104;
    std::vector<std::size_t> shown = resources_by_use(diagnosis);
    shown.resize(std::min(shown.size(), max_resource_curves));
    // In the order of the sources, so that a curve keeps its colour while the run is going.
    std::ranges::sort(shown);
    for (std::size_t place = 0; const std::size_t index : shown) {
        const ResourceFinding& each = diagnosis.resources[index];
        const auto add = [&, ink = distinct_colours.at(place++)](ChartSpec& chart, const MetricTrace& trace,
                                                                 double factor) {
            chart.curves.push_back({resource_legend(diagnosis, each), ink,
                                    points_of(trace, diagnosis.grid, factor), Qt::SolidLine,
                                    index == diagnosis.cause ? 3 : 1.6});
        };
        if (const MetricTrace shares = each.use.utilisation(); !shares.empty()) {
            add(use, shares, 100);
        }
        if (is_taken_in_turns(each.use.rule.kind) &&
            std::ranges::any_of(each.use.waiting, [](double count) { return count > 0; })) {
            add(waiting, each.use.waiting, 1);
        }
    }
    use.note = diagnosis.resources.size() > shown.size()
                   ? QObject::tr("The %1 fullest resources.").arg(shown.size())
                   : QString();
    if (!diagnosis.resources.empty()) {
        charts.push_back(std::move(use));
    }
    charts.push_back(charts_of(scene).at(1));
    if (!waiting.curves.empty()) {
        charts.push_back(std::move(waiting));
    }
}

} // namespace

std::vector<ChartSpec> server_charts(const Scene& scene, const std::vector<ChartedMetric>& metrics) {

    const Run& run = scene.report->run;
    const TimeGrid& grid = scene.report->diagnosis.grid;
    std::vector<ChartSpec> charts;
    add_resource_charts(scene, charts);

    // Spans may overlap or nest, so they are not stacked.
    ChartSpec spans =
        chart_over_time(scene, "server_timing", "Server-Timing", QObject::tr("mean of each span"));
    spans.quantity = ChartSpec::Quantity::Milliseconds;
    for (const std::vector<ChartedMetric> all = timing_spans(run);
         const ChartedMetric& span : all | std::views::take(distinct_colours.size())) {
        spans.curves.push_back({span.name, distinct_colours.at(spans.curves.size()),
                                points_of(trace_of(span, run, grid), grid)});
    }
    if (!spans.curves.empty()) {
        charts.push_back(std::move(spans));
    }
    for (const ChartedMetric& metric : metrics) {
        const std::array units{QString(), QObject::tr("a second"), QObject::tr("mean"), QObject::tr("ms")};
        ChartSpec& chart = charts.emplace_back(
            chart_over_time(scene, QString("metric_%1").arg(&metric - metrics.data() + 1),
                            metric.name.section('{', 0, 0), units.at(static_cast<std::size_t>(metric.kind))));
        chart.note = (metric.source + "  " + metric.name.mid(chart.title.size())).trimmed().left(200);
        chart.curves = {{{}, colour::purple, points_of(trace_of(metric, run, grid), grid)}};
    }
    return charts;
}

bool has_server_figures(const Report& report) {
    return !report.run.sources.empty() || !timing_spans(report.run).empty();
}

Wording server_wording(const Report& report) {
    const Diagnosis& diagnosis = report.diagnosis;
    QStringList detail{diagnosis_text(report.run, report)};
    for (const MetricSource& source : report.run.sources) {
        detail << describe_troubles(source);
    }
    if (report.run.sources.empty()) {
        detail << QObject::tr("To name the resource that fills, add a monitor on the page Servers.");
    }
    return {diagnosis.cause ? QObject::tr("Cause: %1").arg(diagnosis.resources[*diagnosis.cause].use.name)
            : report.run.sources.empty()                    ? QObject::tr("The server's own timings")
            : report.verdict.kind == Verdict::Kind::Reached ? QObject::tr("No cause found")
            : report.run.info.state == RunState::Running    ? QObject::tr("Watching the server")
                                                            : QObject::tr("No breaking point to explain"),
            detail.join(' ').trimmed()};
}

} // namespace kneepoint
