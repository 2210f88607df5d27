#include "ui/results/generator_page.h"

#include "core/report/agents_output.h"
#include "ui/charts/chart_grid.h"
#include "ui/charts/detail_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

namespace kneepoint {

GeneratorPage::GeneratorPage(Workspace& workspace)
    : RunPage(workspace, tr("This page then shows whether this machine kept up, and where the time went.")),
      banner_(new VerdictBanner("generator_")), agents_(new TableView("run_agents", tr("The run's agents"))) {
    lay_out(column({banner_, make_card(column({agents_}), {14, 6, 14, 0}), {charts_, 1}}));
}

void GeneratorPage::show_scene(const Scene& scene) {
    banner_->show_words(detail_wording(scene), {},
                        scene.report->verdict.generator_limit ? "warning"
                        : scene.report->run.info.imported     ? "card"
                                                              : "good");
    agents_->show_table(agents_table(scene.report->run));
    agents_->parentWidget()->setVisible(agents_->rowCount() > 0);
    std::vector<ChartSpec> charts = detail_charts(scene);
    std::erase_if(charts, [](const ChartSpec& chart) { return chart.name == "latency_by_load"; });
    charts_->set_charts(std::move(charts));
}

Sheet GeneratorPage::sheet() const {
    Sheet shown = RunPage::sheet();
    shown.wording = detail_wording(workspace_.scene());
    return shown;
}

} // namespace kneepoint
