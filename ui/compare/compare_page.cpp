#include "ui/compare/compare_page.h"

#include "ui/compare/bench_panel.h"
#include "ui/compare/numbers_panel.h"
#include "ui/compare/runs_panel.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QButtonGroup>
#include <QStackedWidget>

namespace kneepoint {

ComparePage::ComparePage(Workspace& workspace)
    : bench_(new BenchPanel(workspace)), runs_(new CompareRunsPanel(workspace)), panels_(new QStackedWidget) {
    auto* choices = new QButtonGroup(this);
    QBoxLayout* top = row({}, 4);
    const auto add = [&](const char* name, const QString& title, QWidget* panel) {
        QPushButton* button = make_button(name, title);
        button->setCheckable(true);
        choices->addButton(button, panels_->addWidget(panel));
        top->addWidget(button);
    };
    add("compare_bench", tr("Benchmark endpoints"), bench_);
    auto* numbers = new NumbersPanel;
    connect(numbers, &NumbersPanel::file_added, &workspace, &Workspace::note_input);
    add("compare_numbers", tr("Numbers and files"), numbers);
    add("compare_runs", tr("Runs of the history"), runs_);
    top->addStretch();
    choices->button(0)->setChecked(true);
    setLayout(column({top, {panels_, 1}}));

    connect(choices, &QButtonGroup::idClicked, panels_, &QStackedWidget::setCurrentIndex);
    connect(runs_, &CompareRunsPanel::benchmark_asked, this, [this, choices](const QStringList& paths) {
        bench_->set_variants(paths);
        choices->button(0)->click();
    });
}

Sheet ComparePage::sheet() const {
    return static_cast<const ComparePanel*>(panels_->currentWidget())->sheet();
}

} // namespace kneepoint
