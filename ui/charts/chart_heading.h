#pragma once

#include "ui/charts/chart_spec.h"

#include <QRect>

class QPainter;

namespace kneepoint {

/// A chart's title, unit and legend, laid out for one width. The spec must outlive it.
class ChartHeading {
public:
    ChartHeading(const ChartSpec& spec, int width);

    int height() const { return height_; }
    void paint(QPainter& painter) const;
    /// The label of the legend entry there, or an empty string.
    QString label_at(QPoint position) const;
    QRect place_of(const QString& label) const;

private:
    struct Entry {
        const Curve* curve;
        /// Set on the first entry of a group.
        QString caption;
        QRect place;
    };

    const ChartSpec& spec_;
    std::vector<Entry> entries_;
    QRect note_;
    int height_ = 0;
};

} // namespace kneepoint
