#pragma once

#include "ui/charts/chart_spec.h"

#include <QWidget>

#include <memory>

class QCPPainter;

namespace kneepoint {

/// Draws a ChartSpec's axes and curves with QCustomPlot, whose header stays in one file. A subclass handles
/// the mouse and paints on top.
class Plot : public QWidget {
public:
    Plot();

    void set_spec(ChartSpec spec);
    const ChartSpec& spec() const { return spec_; }

    /// The rectangle within the axes.
    QRect area() const;
    QPointF pixel_of(QPointF value) const;
    QPointF value_of(QPointF pixel) const;

protected:
    virtual void paint_overlay(QPainter& /*painter*/) {}
    /// Repaints the overlay without drawing the curves again.
    void update_overlay();
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void focusInEvent(QFocusEvent* /*event*/) override { update_overlay(); }
    void focusOutEvent(QFocusEvent* /*event*/) override { update_overlay(); }

private:
    friend class PlotSurface;
    class Canvas;

    ChartSpec spec_;
    Canvas* canvas_;
};

/// Paints plots, and anything beside them, on an image or in a vector file.
class PlotSurface {
public:
    PlotSurface(QPaintDevice& device, bool is_vector);
    ~PlotSurface();
    Q_DISABLE_COPY_MOVE(PlotSurface)

    QPainter& painter();
    void draw(const ChartSpec& spec, const QRect& place);

private:
    std::unique_ptr<QCPPainter> painter_;
};

} // namespace kneepoint
