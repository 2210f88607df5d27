#pragma once

#include "core/analysis/resources/suspects.h"
#include "ui/results/run_page.h"

class QComboBox;

namespace kneepoint {

class TableView;
class VerdictBanner;

/// The server's own figures, and the cause that they show.
class ServerPage : public RunPage {
    Q_OBJECT

public:
    explicit ServerPage(Workspace& workspace);

    Sheet sheet() const override;

private:
    void show_scene(const Scene& scene) override;
    void offer_metrics(const Run& run);

    VerdictBanner* banner_;
    TableView* resources_;
    TableView* suspects_;
    TableView* timings_;
    QComboBox* metric_;
    QWidget* figures_ = nullptr;
    /// In the order of `metric_`.
    std::vector<ChartedMetric> offered_;
    std::optional<ChartedMetric> chosen_;
};

} // namespace kneepoint
