#pragma once

#include "core/experiments/linearity.h"
#include "ui/export/picture.h"

#include <QWidget>

namespace kneepoint {

class ChartGrid;
class NumberBox;
class VerdictBanner;
class Workspace;

/// Asks for the linearity experiment, and shows its probes.
class LinearityPage : public QWidget {
    Q_OBJECT

public:
    explicit LinearityPage(Workspace& workspace);

    ChartGrid& charts() { return *charts_; }
    Sheet sheet() const;

signals:
    void test_asked(const LinearityOptions& options);

private:
    Wording wording() const;
    void refresh();

    Workspace& workspace_;
    NumberBox* rate_;
    NumberBox* seconds_;
    VerdictBanner* banner_;
    ChartGrid* charts_;
};

} // namespace kneepoint
