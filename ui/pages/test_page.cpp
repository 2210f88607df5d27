#include "ui/pages/test_page.h"

#include "ui/charts/chart_grid.h"
#include "ui/charts/scene_charts.h"
#include "ui/editor/editor_card.h"
#include "ui/pages/verdict_banner.h"
#include "ui/state/workspace.h"
#include "ui/widgets.h"

namespace kneepoint {

TestPage::TestPage(Workspace& workspace) : charts_(new ChartGrid) {
    auto* banner = new VerdictBanner;
    setLayout(column({{new EditorCard(workspace), 7}, banner, {charts_, 12}}));
    const auto refresh = [this, banner, &workspace] {
        banner->show_scene(workspace.scene());
        charts_->set_charts(charts_of(workspace.scene()));
    };
    connect(&workspace, &Workspace::changed, this, refresh);
    connect(&workspace.document(), &Document::replaced, this, [this] { charts_->set_range(std::nullopt); });
    refresh();
}

} // namespace kneepoint
