#pragma once

#include "ui/results/run_page.h"

class QLabel;

namespace kneepoint {

class StepTable;
class TableView;

/// A run's goals, and the figures and charts of each request, group and scenario.
class StepsPage : public RunPage {
    Q_OBJECT

public:
    explicit StepsPage(Workspace& workspace);

private:
    void show_scene(const Scene& scene) override;

    StepTable* steps_;
    TableView* thresholds_;
    TableView* figures_;
    QLabel* streams_;
};

} // namespace kneepoint
