#pragma once

#include "ui/charts/chart_spec.h"

#include <QFrame>
#include <QTimer>

class QLabel;

namespace kneepoint {

class ChartGrid;
class Workspace;

/// The figures for the time range that the charts are zoomed to. Hidden while they show the whole run.
class RangeBar : public QFrame {
    Q_OBJECT

public:
    RangeBar(Workspace& workspace, ChartGrid& charts);

private:
    void refresh();

    Workspace& workspace_;
    ChartGrid& charts_;
    QLabel* figures_;
    QTimer timer_;
    bool is_reading_ = false;
};

} // namespace kneepoint
