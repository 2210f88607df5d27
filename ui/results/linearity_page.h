#pragma once

#include "core/experiments/linearity.h"
#include "ui/results/chart_page.h"

namespace kneepoint {

class ChartGrid;
class NumberBox;
class VerdictBanner;
class Workspace;

/// Asks for the linearity experiment, and shows its probes.
class LinearityPage : public ChartPage {
    Q_OBJECT

public:
    explicit LinearityPage(Workspace& workspace);

    Sheet sheet() const override;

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
