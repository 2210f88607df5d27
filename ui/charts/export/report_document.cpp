#include "ui/charts/export/report_document.h"

#include "core/plan/parts.h"
#include "core/report/agents_output.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/generator_wording.h"
#include "core/report/plan_table.h"
#include "core/report/run_tables.h"
#include "core/report/stream_report.h"
#include "ui/charts/latency_charts.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/server_charts.h"
#include "ui/charts/step_charts.h"
#include "ui/kit/theme.h"

#include <set>

namespace kneepoint {
namespace {

using printed::element;
using printed::html_of;
using printed::Medium;
using printed::section;

QString remark(const QString& text) {
    return text.isEmpty() ? text : element(R"(p class="muted")", text);
}

QString examples_html(const Run& run) {
    QString html;
    std::set<std::pair<std::size_t, Cause>> shown;
    for (const Example& example : run.info.examples) {
        constexpr int longest = 600;
        if (shown.emplace(example.step, example.cause).second) {
            html += element(R"(p class="muted")", heading_of(example, run.plan)) +
                    (example.response.isEmpty() ? QString() : element("pre", example.response.left(longest)));
        }
    }
    return html;
}

/// All that a manager needs, on one sheet of paper.
QString first_page(const Scene& scene, Medium medium) {
    const Report& report = *scene.report;
    const Answer overall = overall_answer(report);
    const bool load_varies = std::ranges::any_of(
        scene.profile.points(), [&](const Point& point) { return point.level < 0.5 * scene.profile.peak(); });
    QStringList cautions{
        describe_early_end(report.run.info),
        report.verdict.generator_limit
            ? QObject::tr("The load generator was a limit for part of this run: see the next page.")
            : QString()};
    cautions.removeAll(QString());
    return remark(QObject::tr("Load test: %1").arg(caption_of(scene))) +
           element(QString(R"(h1 class="%1")").arg(printed::class_of(overall.tone)), overall.value) +
           element(R"(p class="lead")", overall.sentence) +
           (cautions.isEmpty() ? QString() : element(R"(p class="bad")", cautions.join(". "))) +
           (report.run.info.comment.isEmpty()
                ? QString()
                : element("p", QObject::tr("Note: %1").arg(report.run.info.comment.simplified()))) +
           html_of(answers_of(report)) +
           html_of({load_varies ? latency_by_load_chart(scene) : charts_of(scene).at(3)}, medium) +
           html_of(scene.figures) +
           remark(QObject::tr("A VU (virtual user) is one visit that goes through the plan's steps, and VU/s "
                              "is how many visits start each second. Latency is the time "
                              "that a visit waits for the server. p95 is the latency that 95 of 100 stay "
                              "under, and p50 the one that half stay under."));
}

QString findings(const Scene& scene, Medium medium) {
    const Run& run = scene.report->run;
    const TextTable errors = errors_table(run);
    const QString streams = stream_sentences(run).join(' ');
    std::vector<ChartSpec> charts = charts_of(scene);
    if (step_count(run.plan) == 1) {
        std::ranges::move(stream_charts(scene), std::back_inserter(charts));
    }
    return printed::page_heading(scene.wording.headline) + element("p", scene.wording.detail) +
           section(QObject::tr("Goals"), thresholds_table(scene.report->thresholds)) +
           element("h2", QObject::tr("Requests")) +
           remark(QObject::tr("Latencies are of those that succeeded.")) + html_of(steps_table(run)) +
           section(QObject::tr("Streams"), figures_table(run)) +
           (streams.isEmpty() ? streams : element("p", streams)) + element("h2", QObject::tr("Errors")) +
           (errors.rows.isEmpty() ? element("p", QObject::tr("Nothing failed.")) : html_of(errors)) +
           printed::page_heading(QObject::tr("The run over time")) +
           remark(QObject::tr("Measurements are solid, and models dashed.")) + html_of(charts, medium) +
           (step_count(run.plan) > 1 ? printed::page_heading(QObject::tr("Each request over time")) +
                                           html_of(step_charts(scene), medium)
                                     : QString());
}

QString server_pages(const Scene& scene, Medium medium) {
    const Report& report = *scene.report;
    if (!has_server_figures(report)) {
        return {};
    }
    const Wording wording = server_wording(report);
    return printed::page_heading(wording.headline) + element("p", wording.detail) +
           html_of(server_charts(scene), medium) +
           section(QObject::tr("Resources"), resources_table(report)) +
           section(QObject::tr("Suspects"), suspects_table(report.diagnosis)) +
           section(QObject::tr("The server's own timings"), server_timing_table(report.run));
}

QString appendix(const Report& report) {
    const Run& run = report.run;
    const QString examples = examples_html(run);
    return printed::page_heading(QObject::tr("Appendix")) +
           remark((describe_health(run).mid(0, 2) << "Kneepoint " KNEEPOINT_VERSION).join(" · ")) +
           section(QObject::tr("Models"), models_table(report)) +
           section(QObject::tr("Agents"), agents_table(run)) +
           (run.info.imported ? QString() : section(QObject::tr("Plan"), plan_table(run))) +
           (examples.isEmpty() ? examples : element("h2", QObject::tr("Examples of failures")) + examples);
}

} // namespace

QByteArray report_file(const SharedReport& report, Medium medium) {
    const LightThemeScope paper;
    const Scene scene = scene_of(report);
    return printed::file_of(report->run.info.name + " — " + report->wording.headline,
                            first_page(scene, medium) + findings(scene, medium) +
                                server_pages(scene, medium) + appendix(*report),
                            medium);
}

QByteArray report_file(const Sheet& sheet, const std::vector<TextTable>& tables, Medium medium) {
    const LightThemeScope paper;
    QString body = remark(sheet.caption) + element("h1", sheet.wording.headline) +
                   element(R"(p class="lead")", sheet.wording.detail);
    for (const TextTable& table : tables) {
        body += html_of(table) + "<p></p>";
    }
    return printed::file_of(sheet.wording.headline,
                            body + html_of(sheet.charts, medium) + remark("Kneepoint " KNEEPOINT_VERSION),
                            medium);
}

} // namespace kneepoint
