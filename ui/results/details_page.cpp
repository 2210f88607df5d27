#include "ui/results/details_page.h"

#include "ui/charts/chart_grid.h"
#include "ui/charts/detail_charts.h"
#include "ui/kit/widgets.h"
#include "ui/results/verdict_banner.h"
#include "ui/state/workspace.h"

namespace kneepoint {

DetailsPage::DetailsPage(Workspace& workspace)
    : workspace_(workspace), banner_(new VerdictBanner("details_")), charts_(new ChartGrid) {
    setLayout(column({banner_, {make_scroller(charts_), 1}}));
    charts_->setMinimumHeight(570);
    connect(&workspace_, &Workspace::changed, this, &DetailsPage::refresh);
}

void DetailsPage::refresh() {
    if (isVisible()) {
        const Scene& scene = workspace_.scene();
        banner_->show_words(detail_wording(scene), {},
                            !scene.report                           ? "card"
                            : scene.report->verdict.generator_limit ? "warning"
                                                                    : "good");
        charts_->set_charts(detail_charts(scene));
    }
}

void DetailsPage::showEvent(QShowEvent* /*event*/) {
    refresh();
}

Sheet DetailsPage::sheet() const {
    return {detail_wording(workspace_.scene()), caption_of(workspace_.scene()), charts_->shown_charts()};
}

} // namespace kneepoint
