#pragma once

#include "ui/results/chart_page.h"

namespace kneepoint {

class ChartGrid;
class Workspace;

/// The editor, the verdict and the four charts.
class TestPage : public ChartPage {
public:
    explicit TestPage(Workspace& workspace);

    ChartGrid& charts() { return *charts_; }

    Sheet sheet() const override;
    /// Shows and hides the editor. Hiding it leaves more of a small screen to the charts.
    QAction* editor_switch() const { return editor_switch_; }
    QWidget* make_editor_link();

private:
    Workspace& workspace_;
    ChartGrid* charts_;
    QAction* editor_switch_;
};

} // namespace kneepoint
