#include "ui/results/steps_page.h"

#include "core/report/run_tables.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/step_charts.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"
#include "ui/results/verdict_banner.h"
#include "ui/state/workspace.h"

#include <QPlainTextEdit>

namespace kneepoint {

StepsPage::StepsPage(Workspace& workspace)
    : workspace_(workspace), banner_(new VerdictBanner("steps_")), content_(new QWidget),
      thresholds_(new TableView("threshold_results", tr("Thresholds"))),
      steps_(new TableView("step_results", tr("Steps"))), errors_(new TableView("step_errors", tr("Errors"))),
      examples_(make_text_box("examples", tr("Examples of failures"))), charts_(new ChartGrid) {
    examples_->setReadOnly(true);
    examples_->setFixedHeight(240);
    charts_->setMinimumHeight(440);
    steps_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    content_->setLayout(column(
        {make_card(column({thresholds_}), {14, 6, 14, 0}),
         make_card(
             column({steps_,
                     make_label(tr("Latencies are of those that succeeded. Choose rows to chart only them."),
                                "caption")},
                    0),
             {14, 6, 14, 8}),
         {charts_, 1},
         make_card(column({make_label(tr("Why they failed"), "title"), errors_, examples_}))}));
    content_->layout()->setContentsMargins(0, 0, 4, 0);
    setLayout(column({banner_, {make_scroller(content_), 1}}));
    connect(&workspace_, &Workspace::changed, this, &StepsPage::refresh);
    connect(steps_, &TableView::itemSelectionChanged, this, &StepsPage::show_charts);
}

void StepsPage::show_charts() {
    const Scene& scene = workspace_.scene();
    const std::vector<Part> all = parts_of(scene.plan);
    std::vector<Part> chosen;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (steps_->selectionModel()->isRowSelected(static_cast<int>(i))) {
            chosen.push_back(all[i]);
        }
    }
    charts_->set_charts(scene.report ? step_charts(scene, chosen) : std::vector<ChartSpec>());
}

void StepsPage::show_examples(const Report& report) {
    QStringList blocks;
    for (const Example& example : report.run.info.examples) {
        blocks << "── " + heading_of(example, report.run.plan) + '\n' + example.response;
    }
    // Setting the same text again would lose the reader's place, four times a second.
    if (const QString text = blocks.join("\n\n"); examples_->property("shown") != text) {
        examples_->setProperty("shown", text);
        examples_->setPlainText(text);
    }
    examples_->setVisible(!blocks.isEmpty());
}

void StepsPage::refresh() {
    if (!isVisible()) {
        return;
    }
    const SharedReport& report = workspace_.scene().report;
    content_->setVisible(report != nullptr);
    if (report) {
        banner_->show_scene(workspace_.scene());
        thresholds_->show_table(thresholds_table(report->thresholds));
        thresholds_->parentWidget()->setVisible(!report->thresholds.empty());
        steps_->show_table(steps_table(report->run));
        errors_->show_table(errors_table(report->run));
        errors_->parentWidget()->setVisible(errors_->rowCount() > 0);
        show_examples(*report);
    } else {
        banner_->show_words(
            {tr("No run to show yet"), tr("Choose a run, or press Run. This page then shows its thresholds, "
                                          "the figures of each step and scenario, and why requests failed.")},
            {}, "card");
    }
    show_charts();
}

void StepsPage::showEvent(QShowEvent* /*event*/) {
    refresh();
}

Sheet StepsPage::sheet() const {
    return {workspace_.scene().wording, caption_of(workspace_.scene()), charts_->shown_charts()};
}

} // namespace kneepoint
