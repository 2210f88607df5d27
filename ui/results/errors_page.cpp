#include "ui/results/errors_page.h"

#include "core/base/format.h"
#include "core/plan/parts.h"
#include "core/report/failure_wording.h"
#include "core/report/run_tables.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/step_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QPlainTextEdit>

namespace kneepoint {
namespace {

QString examples_of(const Run& run, const FailureCount& kind) {
    QStringList blocks;
    for (const Example& example : run.info.examples) {
        if (example.cause == kind.cause && example.step == kind.step.value_or(example.step)) {
            blocks << heading_of(example, run.plan) + "\n\n" +
                          (example.response.isEmpty() ? ErrorsPage::tr("There was no response.")
                                                      : example.response);
        }
    }
    return blocks.isEmpty() ? ErrorsPage::tr("The run kept no example of this.")
                            : blocks.join("\n\n────────\n");
}

Wording word_failures(const Run& run, bool has_any) {
    const Outcomes& vus = run.totals.completed_here;
    const std::int64_t dropped = run.totals.dropped.total();
    return {vus.failures.total_judged() > 0 ? ErrorsPage::tr("%1 of %2 VUs failed")
                                                  .arg(format_count(vus.failures.total_judged()),
                                                       format_count(vus.ok() + vus.failures.total_judged()))
            : has_any ? ErrorsPage::tr("The server failed no whole VU")
                      : ErrorsPage::tr("Nothing failed"),
            QStringList{failures_sentence(vus), likely_cure(run),
                        dropped > 0 ? ErrorsPage::tr("%1 VUs were never sent: see the Generator page.")
                                          .arg(format_count(dropped))
                                    : QString(),
                        has_any ? ErrorsPage::tr("Choose a row to see its examples.") : QString()}
                .join(' ')
                .simplified()};
}

} // namespace

ErrorsPage::ErrorsPage(Workspace& workspace)
    : RunPage(workspace, tr("This page then shows which requests failed, and what the server said.")),
      banner_(new VerdictBanner("errors_")), errors_(new TableView("step_errors", tr("Errors"))),
      examples_(make_text_box("examples", tr("Examples of failures"))) {
    examples_->setReadOnly(true);
    examples_->setMinimumHeight(200);
    details_ = make_holder(
        column({{row({{make_card(column({errors_, Spacer()}), {8, 4, 8, 0}), 1},
                      {make_card(column({make_label(tr("Examples"), "title"), {examples_, 1}})), 1}}),
                 1},
                {charts_, 1}}));
    lay_out(column({banner_, {details_, 100}, Spacer()}));
    connect(errors_, &TableView::itemSelectionChanged, this, &ErrorsPage::invalidate, Qt::QueuedConnection);
}

void ErrorsPage::show_scene(const Scene& scene) {
    const Run& run = scene.report->run;
    const std::vector<FailureCount> kinds = failure_counts(run);
    banner_->show_words(word_failures(run, !kinds.empty()), {},
                        kinds.empty() && run.totals.dropped.total() == 0 ? "good" : "warning");
    details_->setVisible(!kinds.empty());
    TextTable table = errors_table(run);
    QStringList labels;
    for (const QStringList& cells : std::as_const(table.rows)) {
        labels << cells.front();
    }
    for (qsizetype row = 0; const QString& label : without_shared_origin(labels, run.plan)) {
        table.rows[row++].front() = label;
    }
    errors_->show_table(table);
    if (kinds.empty()) {
        charts_->set_charts({});
        return;
    }
    if (errors_->currentRow() < 0) {
        errors_->setCurrentCell(0, 0);
    }
    // Setting the same text again would lose the reader's place, four times a second.
    if (const QString text = examples_of(run, kinds.at(errors_->currentRow()));
        examples_->property("shown") != text) {
        examples_->setProperty("shown", text);
        examples_->setPlainText(text);
    }
    std::vector<Part> failing;
    for (const FailureCount& kind : kinds) {
        if (const Part part{false, kind.step.value_or(0)};
            kind.step && failing.size() < 4 && std::ranges::count(failing, part) == 0) {
            failing.push_back(part);
        }
    }
    std::vector charts{charts_of(scene).at(2), step_charts(scene, failing).at(1)};
    charts[0].title = tr("By cause");
    charts[1].title = tr("By request");
    charts.resize(step_count(run.plan) > 1 ? 2 : 1);
    charts_->set_charts(std::move(charts));
}

} // namespace kneepoint
