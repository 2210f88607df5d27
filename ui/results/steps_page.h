#pragma once

#include "ui/results/chart_page.h"

class QLabel;
class QPlainTextEdit;

namespace kneepoint {

class ChartGrid;
class TableView;
class VerdictBanner;
class Workspace;
struct Report;

/// A run's thresholds, each step's and scenario's figures and charts, and examples of its failures.
class StepsPage : public ChartPage {
    Q_OBJECT

public:
    explicit StepsPage(Workspace& workspace);

    Sheet sheet() const override;

private:
    void show_charts();
    void show_examples(const Report& report);
    void refresh();
    void showEvent(QShowEvent* event) override;

    Workspace& workspace_;
    VerdictBanner* banner_;
    QWidget* content_;
    TableView* thresholds_;
    TableView* steps_;
    TableView* errors_;
    QPlainTextEdit* examples_;
    ChartGrid* charts_;
};

} // namespace kneepoint
