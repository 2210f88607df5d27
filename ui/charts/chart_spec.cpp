#include "ui/charts/chart_spec.h"

#include <cmath>

namespace kneepoint {

QList<QPointF> cut_to(const QList<QPointF>& points, TimeRange range) {
    const auto first = std::ranges::lower_bound(points, range.from_s, {}, &QPointF::x);
    const auto last = std::ranges::upper_bound(points, range.to_s, {}, &QPointF::x);
    QList<QPointF> kept(first, last);
    if (const auto edge = value_at(points, range.from_s); edge && first != points.begin()) {
        kept.prepend({range.from_s, *edge});
    }
    if (const auto edge = value_at(points, range.to_s); edge && last != points.end()) {
        kept.append({range.to_s, *edge});
    }
    return kept;
}

QList<QPointF> thinned(const QList<QPointF>& points, TimeRange range, int columns) {
    const auto first = std::ranges::lower_bound(points, range.from_s, {}, &QPointF::x);
    const auto last = std::ranges::upper_bound(points, range.to_s, {}, &QPointF::x);
    const qsizetype stride = (last - first) / columns;
    if (stride <= 2) {
        return cut_to(points, range);
    }
    QList<QPointF> kept;
    kept.reserve(3 * qsizetype{columns});
    for (auto begin = first; begin != last;) {
        const auto end = begin + std::min(stride, last - begin);
        QPointF low = *begin;
        QPointF high = *begin;
        for (; begin != end; ++begin) {
            low = begin->y() < low.y() || std::isnan(low.y()) ? *begin : low;
            high = begin->y() > high.y() || std::isnan(high.y()) ? *begin : high;
        }
        kept << (low.x() < high.x() ? low : high) << (low.x() < high.x() ? high : low);
    }
    return kept;
}

QList<QPointF> smoothed(const QList<QPointF>& points) {
    QList<QPointF> means = points;
    for (qsizetype i = 0; i < points.size(); ++i) {
        // The window stays centred, or the ends of a ramp would bend.
        const qsizetype reach = std::min<qsizetype>({2, i, points.size() - 1 - i});
        double sum = 0;
        for (qsizetype near = i - reach; near <= i + reach; ++near) {
            sum += points[near].y();
        }
        means[i].setY(sum / static_cast<double>(2 * reach + 1));
    }
    return means;
}

std::optional<double> value_at(const QList<QPointF>& points, double time_s) {
    const auto next = std::ranges::lower_bound(points, time_s, {}, &QPointF::x);
    if (next == points.end() || (next == points.begin() && next->x() > time_s)) {
        return std::nullopt;
    }
    double value = next->y();
    if (next->x() > time_s) {
        const QPointF before = *std::prev(next);
        value = before.y() + (value - before.y()) * (time_s - before.x()) / (next->x() - before.x());
    }
    return std::isnan(value) ? std::nullopt : std::optional(value);
}

} // namespace kneepoint
