#pragma once

#include <QWidget>

class QTabWidget;

namespace kneepoint {

class LinearityPage;
class RecoveryPage;
class RunsPanel;
class Workspace;

/// The list of runs, beside the pages about the chosen one. Nothing here changes the plan.
class ResultsPlace : public QWidget {
    Q_OBJECT

public:
    explicit ResultsPlace(Workspace& workspace);

    QTabWidget& pages() { return *pages_; }
    RunsPanel& runs() { return *runs_; }
    LinearityPage& linearity() { return *linearity_; }
    RecoveryPage& recovery() { return *recovery_; }

signals:
    void restore_asked();

private:
    void ask_for_note();

    Workspace& workspace_;
    RunsPanel* runs_;
    QTabWidget* pages_;
    LinearityPage* linearity_;
    RecoveryPage* recovery_;
};

} // namespace kneepoint
