#pragma once

#include "ui/charts/chart_spec.h"

#include <QSet>
#include <QWidget>

#include <map>

class QGridLayout;
class QMenu;

namespace kneepoint {

class TimePlot;

/// A grid of charts in cards, which share one zoom and one cursor. A click on a legend entry hides its
/// curves.
class ChartGrid : public QWidget {
    Q_OBJECT

public:
    /// Each card is at least so high that its plot has 120 pixels.
    explicit ChartGrid(int columns = 2);

    void set_charts(std::vector<ChartSpec> charts);
    /// The charts as they are on screen: zoomed, and with curves hidden.
    std::vector<ChartSpec> shown_charts() const;
    /// For the charts of latency.
    void set_logarithmic(bool is_logarithmic);
    /// For the charts of rates.
    void set_smooth(bool is_smooth);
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
    void toggle(const ChartSpec& chart, const QString& label);
    /// In columns and rows.
    QRect place_of(int index) const;
    QRect extent() const;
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
    /// The curves that the user has switched on or off, by chart and label.
    std::map<std::pair<QString, QString>, bool> is_hidden_;
    int columns_;
    bool is_logarithmic_ = false;
    bool is_smooth_ = false;
};

} // namespace kneepoint
