#pragma once

#include "ui/charts/plot.h"

namespace kneepoint {

/// A plot with a cursor and its read-out. It only requests zooming and panning, which its ChartGrid carries
/// out.
class TimePlot : public Plot {
    Q_OBJECT

public:
    struct Reading {
        Ink colour;
        QString label;
        QString value;
    };

    void set_cursor(std::optional<double> time_s);
    /// What each curve holds in the cursor's second.
    std::vector<Reading> readings() const;

signals:
    void cursor_moved(std::optional<double> time_s);
    /// An empty `range` means the whole run.
    void range_asked(std::optional<TimeRange> range);

private:
    void paint_overlay(QPainter& painter) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

    void zoom(double factor, double fixed_s);
    void step_cursor(int direction, bool selects);
    void finish_selection();
    bool page_can_scroll() const;

    /// The middle of a second, where its figures are drawn.
    std::optional<double> cursor_s_;
    double grabbed_s_ = 0;
    /// The other end of a range that is being selected.
    std::optional<double> selected_to_s_;
};

} // namespace kneepoint
