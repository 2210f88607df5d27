#include "ui/results/test_page.h"

#include "ui/charts/chart_grid.h"
#include "ui/charts/scene_charts.h"
#include "ui/kit/widgets.h"
#include "ui/profile/editor_card.h"
#include "ui/results/range_bar.h"
#include "ui/results/verdict_banner.h"
#include "ui/state/workspace.h"

#include <QAction>
#include <QSettings>
#include <QSplitter>

namespace kneepoint {

TestPage::TestPage(Workspace& workspace) : workspace_(workspace), charts_(new ChartGrid) {
    auto* banner = new VerdictBanner;
    auto* results = new QWidget;
    results->setLayout(column({banner, new RangeBar(workspace, *charts_), {charts_, 1}}));
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(new EditorCard(workspace));
    splitter->addWidget(results);
    splitter->setHandleWidth(8);
    splitter->setSizes({250, 510});
    splitter->restoreState(QSettings().value("window/splitter").toByteArray());
    connect(splitter, &QSplitter::splitterMoved, this,
            [splitter] { QSettings().setValue("window/splitter", splitter->saveState()); });
    splitter->handle(1)->setToolTip(QObject::tr("Drag to give the editor or the charts more room."));
    setLayout(column({make_scroller(splitter)}));
    splitter->setChildrenCollapsible(false);
    editor_switch_ = make_view_switch("editor_shown", QObject::tr("Load &editor"), QKeySequence("Ctrl+E"),
                                      *splitter->widget(0));
    const auto refresh = [this, banner, &workspace] {
        banner->show_scene(workspace.scene());
        charts_->set_charts(charts_of(workspace.scene()));
    };
    connect(&workspace, &Workspace::changed, this, refresh);
    connect(&workspace.document(), &Document::replaced, this, [this] { charts_->set_range(std::nullopt); });
    refresh();
}

QWidget* TestPage::make_editor_link() {
    QPushButton* link =
        make_link("editor_link", {}, QObject::tr("Without the editor, the charts get its room (Ctrl+E)"));
    const auto refresh = [link](bool shown) {
        link->setText(shown ? QObject::tr("Hide the editor") : QObject::tr("Show the editor"));
    };
    connect(link, &QPushButton::clicked, editor_switch_, &QAction::trigger);
    connect(editor_switch_, &QAction::toggled, link, refresh);
    refresh(editor_switch_->isChecked());
    return link;
}

Sheet TestPage::sheet() const {
    return {workspace_.scene().wording, caption_of(workspace_.scene()), charts_->shown_charts()};
}

} // namespace kneepoint
