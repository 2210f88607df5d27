#pragma once

#include "core/plan/profile.h"
#include "ui/charts/plot.h"

namespace kneepoint {

/// A horizontal line across the editor.
struct LevelLine {
    double level = 0;
    QString label;
    Ink colour;
    bool draggable = false;
};

/// The place and the look of what the editor draws over its plot.
class EditorMarks {
public:
    EditorMarks(const Plot& plot, double top_level) : plot_(plot), top_level_(top_level) {}

    QRectF flag_of(const Marker& event) const;
    QRectF grip_of(const LevelLine& line) const;

    /// The label goes to `side`, and under the line unless that has AlignTop.
    void paint_level(QPainter& painter, const LevelLine& line, Qt::Alignment side) const;
    void paint_flag(QPainter& painter, const Marker& event) const;
    void paint_handle(QPainter& painter, Point point, const QColor& rim, const QColor& fill) const;
    /// The point's time and level.
    void paint_tag(QPainter& painter, Point point, const QString& unit) const;

private:
    const Plot& plot_;
    double top_level_;
};

} // namespace kneepoint
