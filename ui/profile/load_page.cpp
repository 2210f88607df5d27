#include "ui/profile/load_page.h"

#include "ui/charts/chart_grid.h"
#include "ui/charts/scene_charts.h"
#include "ui/charts/verdict_banner.h"
#include "ui/kit/widgets.h"
#include "ui/profile/editor_card.h"
#include "ui/state/workspace.h"

#include <QResizeEvent>

namespace kneepoint {
namespace {

constexpr int height_for_three_charts = 730;

} // namespace

LoadPage::LoadPage(Workspace& workspace, QWidget* address)
    : workspace_(workspace), editor_(new EditorCard(workspace)),
      banner_(new VerdictBanner("prediction_", "title")), charts_(new ChartGrid(1)) {
    QWidget* side = make_holder(column({banner_, {charts_, 100}, Spacer()}));
    side->setMinimumWidth(380);
    side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setLayout(column({make_scroller(make_holder(row({{column({address, {editor_, 1}}), 2}, {side, 1}})))}));
    connect(&workspace_, &Workspace::changed, this, &LoadPage::invalidate);
}

void LoadPage::refresh() {
    const Scene& scene = workspace_.prediction();
    editor_->refresh();
    banner_->show_words(scene.wording, {}, "card");
    std::vector<ChartSpec> charts = scene.simulations.empty() ? std::vector<ChartSpec>() : charts_of(scene);
    std::erase_if(charts, [&](const ChartSpec& chart) {
        return chart.name == "load" ||
               (height() < height_for_three_charts &&
                chart.name == (scene.simulations.front().parameters.light_ms ? "errors" : "latency"));
    });
    charts_->set_charts(std::move(charts));
}

void LoadPage::resizeEvent(QResizeEvent* event) {
    if ((event->oldSize().height() < height_for_three_charts) != (height() < height_for_three_charts)) {
        invalidate();
    }
}

Sheet LoadPage::sheet() const {
    const Scene& scene = workspace_.prediction();
    return {scene.wording, caption_of(scene), charts_of(scene)};
}

} // namespace kneepoint
