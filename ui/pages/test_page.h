#pragma once

#include "ui/pages/chart_page.h"

namespace kneepoint {

class ChartGrid;
class Workspace;

/// The editor, the verdict and the four charts.
class TestPage : public ChartPage {
public:
    explicit TestPage(Workspace& workspace);

    ChartGrid& charts() { return *charts_; }

    Sheet sheet() const override;

private:
    Workspace& workspace_;
    ChartGrid* charts_;
};

} // namespace kneepoint
