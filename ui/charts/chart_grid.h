#pragma once

#include "ui/charts/chart_spec.h"

#include <QSet>
#include <QWidget>

class QGridLayout;
class QMenu;

namespace kneepoint {

class TimePlot;

/// A grid of charts in cards, which share one zoom and one cursor. A click on a legend entry hides its
/// curves.
class ChartGrid : public QWidget {
    Q_OBJECT

public:
    ChartGrid();

    void set_charts(std::vector<ChartSpec> charts);
    /// The charts as they are on screen: zoomed, and with curves hidden.
    std::vector<ChartSpec> shown_charts() const;
    void set_range(std::optional<TimeRange> range);
    /// The zoomed range, or nothing while everything is shown.
    std::optional<TimeRange> range() const { return zoom_; }

signals:
    /// Also emitted when the charts change.
    void range_set();
    /// For others to add their entries to a chart's context menu.
    void menu_opening(QMenu& menu, const QString& chart_name);

private:
    struct Cell {
        QWidget* card;
        QWidget* heading;
        TimePlot* plot;
    };

    void add_cell();
    void toggle(const QString& label);
    void show_menu(const ChartSpec& chart, QPoint screen_position);
    void refresh();
    void arrange();
    void fit_headings();
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

    QGridLayout* grid_;
    std::vector<Cell> cells_;
    int arranged_ = 0;
    std::vector<ChartSpec> charts_;
    std::optional<TimeRange> zoom_;
    QSet<QString> hidden_labels_;
};

} // namespace kneepoint
