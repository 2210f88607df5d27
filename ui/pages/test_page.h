#pragma once

#include <QWidget>

namespace kneepoint {

class ChartGrid;
class Workspace;

/// The editor, the verdict and the four charts.
class TestPage : public QWidget {
public:
    explicit TestPage(Workspace& workspace);

    ChartGrid& charts() { return *charts_; }

private:
    ChartGrid* charts_;
};

} // namespace kneepoint
