#pragma once

#include "core/experiments/linearity.h"
#include "ui/charts/chart_page.h"

class QLabel;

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
    /// Proposes a rate from what is known of the server, and puts the focus there.
    void prepare();

signals:
    void test_asked(const LinearityOptions& options);

private:
    LinearityOptions options() const;
    Wording wording() const;
    void refresh() override;

    Workspace& workspace_;
    NumberBox* rate_;
    NumberBox* seconds_;
    QLabel* length_;
    QWidget* controls_ = nullptr;
    VerdictBanner* banner_;
    ChartGrid* charts_;
};

} // namespace kneepoint
