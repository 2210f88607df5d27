#pragma once

#include "core/experiments/spike_recovery.h"
#include "ui/charts/chart_page.h"

class QLabel;

namespace kneepoint {

class ChartGrid;
class NumberBox;
class VerdictBanner;
class Workspace;

/// Asks for the recovery experiment, and shows its trials.
class RecoveryPage : public ChartPage {
    Q_OBJECT

public:
    explicit RecoveryPage(Workspace& workspace);

    Sheet sheet() const override;
    /// Proposes a ceiling from what is known of the server, and puts the focus there.
    void prepare();

signals:
    void test_asked(const RecoveryOptions& options);

private:
    RecoveryOptions options() const;
    Wording wording() const;
    void refresh() override;

    Workspace& workspace_;
    NumberBox* ceiling_;
    NumberBox* length_;
    QLabel* client_;
    QWidget* controls_ = nullptr;
    VerdictBanner* banner_;
    ChartGrid* charts_;
};

} // namespace kneepoint
