#include "ui/charts/linearity_charts.h"

#include <QObject>

namespace kneepoint {
namespace {

/// Each slice's count as a rate, for `length_s` from `from_s` on, and moved to start at 0.
QList<QPointF> rates_of(const std::vector<double>& counts, double length_s, double factor = 1,
                        double from_s = 0) {
    QList<QPointF> points;
    const auto first = static_cast<std::size_t>(from_s * slices_per_second);
    for (std::size_t i = 0; !counts.empty() && static_cast<double>(i) < length_s * slices_per_second; ++i) {
        const double count = first + i < counts.size() ? counts[first + i] : 0;
        points.append(
            {(static_cast<double>(i) + 0.5) / slices_per_second, factor * count * slices_per_second});
    }
    return points;
}

Curve measured(const QString& label, QList<QPointF> points) {
    return {label, colour::green, std::move(points), Qt::SolidLine, 3};
}

Curve if_linear(const QString& label, QList<QPointF> points) {
    return {label, colour::purple, std::move(points), Qt::DashLine, 1.6};
}

} // namespace

std::vector<ChartSpec> linearity_charts(const Linearity& result) {
    const double length_s = result.options.seconds;
    const QString unit = QObject::tr("ok per second");
    const QList<QPointF> first = rates_of(result.x1.ok, length_s);
    const QList<QPointF> second = rates_of(result.x2.ok, length_s);
    const QList<QPointF> sum = rates_of(result.x3.ok, length_s);
    QList<QPointF> added = second;
    for (qsizetype i = 0; i < added.size(); ++i) {
        added[i].ry() += first[i].y();
    }
    const TimeRange doubled{result.inner_from_s, result.inner_to_s};
    ChartSpec additivity{"additivity",
                         QObject::tr("Additivity"),
                         unit,
                         {0, length_s},
                         {measured("T(x₁ + x₂)", sum),
                          if_linear("T(x₁) + T(x₂)", added),
                          {"T(x₁)", colour::blue, first, Qt::SolidLine, 1},
                          {"T(x₂)", colour::sky, second, Qt::SolidLine, 1}},
                         {},
                         QObject::tr("Do two loads together get what they get apart?")};
    ChartSpec scaling{"scaling",
                      QObject::tr("Scaling"),
                      unit,
                      {0, length_s},
                      {measured("T(2 x₁)", cut_to(sum, doubled)),
                       if_linear("2 T(x₁)", cut_to(rates_of(result.x1.ok, length_s, 2), doubled)),
                       {"T(x₁)", colour::blue, first, Qt::SolidLine, 1}},
                      {},
                      QObject::tr("Does twice the load get twice the throughput?")};
    ChartSpec shift{"time_shift",
                    QObject::tr("Time shift"),
                    unit,
                    {0, length_s},
                    {},
                    {},
                    QObject::tr("Does the same load, sent later, get the same responses?")};
    if (!result.x4.ok.empty()) {
        shift.curves = {measured(QObject::tr("sent later, moved back"),
                                 rates_of(result.x4.ok, length_s, 1, result.shift_s)),
                        if_linear(QObject::tr("sent at once"), sum)};
    }
    ChartSpec impulse{"impulse",
                      QObject::tr("Impulse response"),
                      QObject::tr("% of a burst, in each quarter second"),
                      {0, 2},
                      {},
                      {},
                      QObject::tr("How does the server respond to one short burst over time?")};
    QList<QPointF> bars;
    for (std::size_t i = 0; i < result.impulse_response.size(); ++i) {
        impulse.time.to_s = std::max(2.0, static_cast<double>(i + 1) / slices_per_second);
        bars << QPointF(static_cast<double>(i) / slices_per_second, 100 * result.impulse_response[i])
             << QPointF(static_cast<double>(i + 1) / slices_per_second, 100 * result.impulse_response[i]);
    }
    impulse.curves = {{.label = "h", .colour = colour::green, .points = bars, .filled = true}};
    additivity.note = result.additivity.sentence;
    scaling.note = result.scaling.sentence;
    shift.note = result.time_invariance.sentence;
    impulse.note = result.impulse_sentence;
    std::vector charts{additivity, scaling, shift, impulse};
    for (ChartSpec& chart : charts) {
        chart.step_s = 1.0 / slices_per_second;
    }
    return charts;
}

} // namespace kneepoint
