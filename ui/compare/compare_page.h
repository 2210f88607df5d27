#pragma once

#include "ui/compare/result_view.h"

#include <QTabWidget>

namespace kneepoint {

class BenchPanel;
class CompareRunsPanel;
class Workspace;

/// Runs, a trend, benchmarks and numbers, one at a time.
class ComparePage : public QTabWidget {
    Q_OBJECT

public:
    explicit ComparePage(Workspace& workspace);

    BenchPanel& bench() { return *bench_; }
    CompareRunsPanel& runs() { return *runs_; }
    Findings findings() const;

private:
    BenchPanel* bench_;
    CompareRunsPanel* runs_;
};

} // namespace kneepoint
