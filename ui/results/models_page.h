#pragma once

#include "ui/charts/chart_page.h"

class QLabel;
class QSlider;
class QTableWidget;

namespace kneepoint {

class ChartGrid;
class VerdictBanner;
class Workspace;
struct Report;
struct Scene;

/// The chosen run's models: ranked, explained, drawn with their residuals, and changed by "what if".
class ModelsPage : public ChartPage {
    Q_OBJECT

public:
    explicit ModelsPage(Workspace& workspace);

    Sheet sheet() const override;

private:
    struct Factor {
        QSlider* slider;
        QLabel* label;

        double value() const;
    };

    QWidget* make_ranking();
    QWidget* make_sliders();
    void fill_ranking(const Report& report);
    Scene scene_to_show() const;
    void refresh() override;
    void changeEvent(QEvent* event) override;
    void fit_ranking();

    Workspace& workspace_;
    VerdictBanner* banner_;
    QWidget* content_;
    QTableWidget* ranking_;
    /// Capacity, queue, latency and load.
    std::vector<Factor> factors_;
    ChartGrid* charts_;
    Wording wording_;
    QString caption_;
    QString shown_path_;
};

} // namespace kneepoint
