#pragma once

#include "ui/kit/ink.h"

#include <QList>
#include <QPointF>
#include <QString>

#include <optional>
#include <vector>

namespace kneepoint {

struct TimeRange {
    double from_s = 0;
    double to_s = 1;

    double length_s() const { return to_s - from_s; }
    bool operator==(const TimeRange&) const = default;
};

struct Curve {
    /// Curves with one label share a legend entry, and are hidden together.
    QString label;
    Ink colour;
    /// x is in seconds, and never decreases. A y that is NaN leaves a gap.
    QList<QPointF> points;
    /// With no pen, the points are drawn as dots.
    Qt::PenStyle stroke = Qt::SolidLine;
    double width = 2;
    bool filled = false;
    /// A fraction, drawn against a second axis from 0 to 100%.
    bool is_share = false;
    /// A word that the legend puts before a run of entries, such as "fitted".
    QString group;
    /// Until the user switches it on.
    bool hidden = false;
};

/// A vertical line.
struct Marker {
    double time_s = 0;
    QString label;
    Ink colour;
    Qt::PenStyle stroke = Qt::DotLine;
};

/// A shaded range of time.
struct Band {
    TimeRange range;
    QString label;
};

/// One of the things that a summary chart sets side by side.
struct Column {
    QString label;
    Ink colour;
    std::vector<double> dots;
    /// Empty, or the lower whisker, the three quartiles and the upper whisker.
    std::vector<double> box;
    /// Empty, or the low end, the value and the high end.
    std::vector<double> interval;
};

/// Everything that a chart shows, independent of any widget. The window and every export draw from it.
struct ChartSpec {
    /// What the values are, where that decides how they may be shown.
    enum class Quantity { Other, Milliseconds, Rate };

    /// As in `export --chart`.
    QString name;
    QString title;
    QString unit;
    TimeRange time;
    std::vector<Curve> curves;
    std::vector<Marker> markers;
    /// Shown where there is nothing to draw.
    QString placeholder;
    /// The top of the value axis. By default it fits the curves.
    std::optional<double> top;
    /// A sentence under the title.
    QString note;
    /// The time that one point stands for.
    double step_s = 1;
    /// Set where x is not time. `time` is then the range of x, and the chart shares no zoom and no cursor.
    QString x_unit;

    bool from_zero = true;
    std::vector<Band> bands;
    /// If set, these are drawn instead of curves.
    std::vector<Column> columns;
    /// A level to compare the columns with.
    std::optional<double> reference;
    Quantity quantity = Quantity::Other;
    bool is_logarithmic = false;

    bool is_over_time() const { return x_unit.isEmpty() && columns.empty(); }
};

/// The part of a curve within `range`, cut exactly at its edges.
QList<QPointF> cut_to(const QList<QPointF>& points, TimeRange range);

/// The same, downsampled to the lowest and the highest point in each of about `columns` buckets. Gaps are
/// kept.
QList<QPointF> thinned(const QList<QPointF>& points, TimeRange range, int columns);

/// Each point as the mean of the five around it.
QList<QPointF> smoothed(const QList<QPointF>& points);
/// Interpolates linearly. Returns nothing in a gap or outside the curve.
std::optional<double> value_at(const QList<QPointF>& points, double time_s);

} // namespace kneepoint
