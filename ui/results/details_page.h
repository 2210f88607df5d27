#pragma once

#include "ui/results/chart_page.h"

namespace kneepoint {

class ChartGrid;
class VerdictBanner;
class Workspace;

/// Where the time went, and how the generator did.
class DetailsPage : public ChartPage {
    Q_OBJECT

public:
    explicit DetailsPage(Workspace& workspace);

    Sheet sheet() const override;

private:
    void refresh();
    void showEvent(QShowEvent* event) override;

    Workspace& workspace_;
    VerdictBanner* banner_;
    ChartGrid* charts_;
};

} // namespace kneepoint
