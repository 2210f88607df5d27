#pragma once

#include "ui/results/chart_page.h"

class QStackedWidget;

namespace kneepoint {

class BenchPanel;
class CompareRunsPanel;
class Workspace;

/// Benchmarks, numbers and runs, one at a time.
class ComparePage : public ChartPage {
    Q_OBJECT

public:
    explicit ComparePage(Workspace& workspace);

    BenchPanel& bench() { return *bench_; }
    CompareRunsPanel& runs() { return *runs_; }
    Sheet sheet() const override;

private:
    BenchPanel* bench_;
    CompareRunsPanel* runs_;
    QStackedWidget* panels_;
};

} // namespace kneepoint
