#include "ui/compare/compare_page.h"

#include "ui/compare/bench_panel.h"
#include "ui/compare/numbers_panel.h"
#include "ui/compare/runs_panel.h"
#include "ui/compare/trend_panel.h"
#include "ui/state/workspace.h"

namespace kneepoint {

ComparePage::ComparePage(Workspace& workspace)
    : bench_(new BenchPanel(workspace)), runs_(new CompareRunsPanel(workspace)) {
    auto* numbers = new NumbersPanel;
    addTab(runs_, tr("Runs"));
    addTab(new TrendPanel(workspace.history()), tr("Trend"));
    addTab(bench_, tr("Benchmark"));
    addTab(numbers, tr("Numbers and files"));
    connect(numbers, &NumbersPanel::file_added, &workspace, &Workspace::note_input);
    connect(runs_, &CompareRunsPanel::benchmark_asked, this, [this](const QStringList& paths) {
        bench_->set_variants(paths);
        setCurrentWidget(bench_);
    });
}

Findings ComparePage::findings() const {
    return static_cast<const ComparePanel*>(currentWidget())->findings();
}

} // namespace kneepoint
