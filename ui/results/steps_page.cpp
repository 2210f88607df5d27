#include "ui/results/steps_page.h"

#include "core/report/run_tables.h"
#include "core/report/stream_report.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/step_charts.h"
#include "ui/kit/table_view.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/results/step_table.h"
#include "ui/state/workspace.h"

namespace kneepoint {

StepsPage::StepsPage(Workspace& workspace)
    : RunPage(workspace, tr("This page then shows the figures of each request, and which goals were met.")),
      steps_(new StepTable), thresholds_(new TableView("threshold_results", tr("Goals"))),
      figures_(new TableView("stream_figures", tr("Streams"))), streams_(make_paragraph()) {
    lay_out(column(
        {make_card(column({steps_, make_paragraph(
                                       tr("Latencies are of those that succeeded, and a missed goal is red. "
                                          "Click a heading to sort, and choose rows to chart only them."),
                                       "caption")},
                          4),
                   {8, 4, 8, 8}),
         make_card(column({thresholds_}), {8, 4, 8, 0}),
         make_card(column({figures_, streams_}, 4), {8, 4, 8, 8}),
         {charts_, 1}}));
    connect(
        steps_, &StepTable::choice_changed, this,
        [this] {
            if (const Scene& scene = workspace_.scene(); scene.report) {
                charts_->set_charts(step_charts(scene, steps_->chosen_parts()));
            }
        },
        Qt::QueuedConnection);
}

void StepsPage::show_scene(const Scene& scene) {
    const Report& report = *scene.report;
    steps_->show_report(scene.report);
    thresholds_->show_table(thresholds_table(report.thresholds));
    thresholds_->parentWidget()->setVisible(!report.thresholds.empty());
    const TextTable figures = figures_table(report.run);
    figures_->show_table(figures);
    figures_->parentWidget()->setVisible(!figures.rows.isEmpty());
    streams_->setText(stream_sentences(report.run).join(' '));
    for (int row = 0; const ThresholdResult& each : report.thresholds) {
        thresholds_->item(row++, 1)->setForeground((each.passed == false ? colour::fault
                                                    : each.passed        ? colour::good
                                                                         : colour::muted)
                                                       .now());
    }
    charts_->set_charts(step_charts(scene, steps_->chosen_parts()));
}

} // namespace kneepoint
