#include "ui/results/run_page.h"

#include "ui/charts/chart_grid.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

namespace kneepoint {

RunPage::RunPage(Workspace& workspace, const QString& purpose)
    : workspace_(workspace), charts_(new ChartGrid),
      purpose_(make_paragraph(QObject::tr("Press Run, or choose a run on the left.") + '\n' + purpose)) {
    purpose_->setAlignment(Qt::AlignCenter);
    connect(&workspace_, &Workspace::results_changed, this, &RunPage::invalidate);
}

void RunPage::lay_out(QLayout* content) {
    content_ = make_scroller(make_holder(content));
    setLayout(column({{purpose_, 1}, {content_, 1}}));
}

bool RunPage::has_content(const Scene& scene) const {
    return scene.report != nullptr;
}

void RunPage::refresh() {
    const Scene& scene = workspace_.scene();
    purpose_->setVisible(!has_content(scene));
    content_->setVisible(has_content(scene));
    has_content(scene) ? show_scene(scene) : charts_->set_charts({});
}

Sheet RunPage::sheet() const {
    const Scene& scene = workspace_.scene();
    return scene.report ? Sheet{scene.wording, caption_of(scene), charts_->shown_charts()} : Sheet();
}

} // namespace kneepoint
