#include "ui/charts/summary_chart.h"

#include "core/base/format.h"
#include "ui/kit/theme.h"

#include <QBarCategoryAxis>
#include <QBoxPlotSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QCoreApplication>
#include <QFontMetrics>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QLocale>
#include <QPainter>
#include <QScatterSeries>

namespace kneepoint {
namespace {

std::pair<double, double> value_extent(const ChartSpec& spec) {
    std::vector<double> all;
    for (const Column& column : spec.columns) {
        all.insert(all.end(), column.dots.begin(), column.dots.end());
        all.insert(all.end(), column.interval.begin(), column.interval.end());
    }
    if (spec.reference || all.empty()) {
        all.push_back(spec.reference.value_or(0));
    }
    const auto [low, high] = std::ranges::minmax(all);
    const double margin = high > low ? 0.07 * (high - low) : std::max(1.0, std::abs(high)) / 10;
    return {low - margin, high + margin};
}

QCategoryAxis* value_axis(const ChartSpec& spec) {
    const auto [low, high] = value_extent(spec);
    const double step = round_step((high - low) / 6);
    const int decimals = std::clamp(-static_cast<int>(std::floor(std::log10(step))), 0, 15);
    auto* axis = new QCategoryAxis;
    axis->setRange(low, high);
    axis->setStartValue(low);
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    for (int i = 0; i < 8; ++i) {
        if (const double tick = (std::ceil(low / step) + i) * step + 0.0; tick <= high) {
            axis->append(QLocale().toString(tick, 'f', decimals), tick);
        }
    }
    axis->setGridLineColor(colour::grid);
    return axis;
}

} // namespace

void paint_columns(QPainter& painter, const QRect& place, const ChartSpec& spec) {
    QGraphicsScene scene;
    auto* chart = new QChart;
    scene.addItem(chart);
    chart->legend()->hide();
    chart->setBackgroundVisible(false);
    chart->setMargins({4, 4, 12, 0});
    chart->layout()->setContentsMargins(0, 0, 0, 0);

    auto* names = new QBarCategoryAxis;
    names->setGridLineVisible(false);
    QCategoryAxis* values = value_axis(spec);
    const auto [low, high] = value_extent(spec);
    const QFontMetrics metrics(sized_font(11));
    const int room = (place.width() - 70) / static_cast<int>(spec.columns.size());
    for (const Column& column : spec.columns) {
        // Qt Charts reads labels as HTML.
        names->append(metrics
                          .elidedText(column.label, Qt::ElideRight,
                                      std::max(room - 8, metrics.horizontalAdvance("WW…")))
                          .toHtmlEscaped());
    }
    for (const auto& [axis, side] :
         {std::pair<QAbstractAxis*, Qt::Alignment>(names, Qt::AlignBottom), {values, Qt::AlignLeft}}) {
        axis->setLabelsFont(sized_font(11));
        axis->setLabelsColor(colour::muted);
        axis->setLineVisible(false);
        axis->setTruncateLabels(false);
        chart->addAxis(axis, side);
    }
    const auto add = [&, names = names, values = values](QAbstractSeries* series) {
        chart->addSeries(series);
        series->attachAxis(names);
        series->attachAxis(values);
    };
    const auto add_line = [&](const QList<QPointF>& points, const QPen& pen) {
        auto* line = new QLineSeries;
        line->append(points);
        add(line);
        line->setPen(pen);
    };
    const auto add_dots = [&](const QList<QPointF>& points, const QColor& fill, double size) {
        auto* dots = new QScatterSeries;
        dots->append(points);
        add(dots);
        dots->setMarkerSize(size);
        dots->setPen(Qt::NoPen);
        dots->setBrush(fill);
    };

    if (spec.reference) {
        add_line({{-0.5, *spec.reference}, {static_cast<double>(spec.columns.size()) - 0.5, *spec.reference}},
                 QPen(colour::muted.now(), 1, Qt::DashLine));
    }
    if (std::ranges::any_of(spec.columns, [](const Column& column) { return !column.box.empty(); })) {
        auto* boxes = new QBoxPlotSeries;
        boxes->setBoxWidth(0.45);
        for (const Column& column : spec.columns) {
            auto* box = new QBoxSet;
            box->append(column.box.empty() ? QList<double>(5, (low + high) / 2)
                                           : QList<double>(column.box.begin(), column.box.end()));
            box->setPen(column.box.empty() ? QPen(Qt::transparent) : QPen(column.colour.now(), 1.2));
            box->setBrush(with_alpha(column.colour, 30));
            boxes->append(box);
        }
        add(boxes);
    }
    for (double x = 0; const Column& column : spec.columns) {
        QList<QPointF> points;
        for (const double value : column.dots) {
            // Spread sideways by the golden ratio, so that equal values do not hide each other.
            points.append(
                {x + 0.3 * (std::fmod(0.618034 * static_cast<double>(points.size()), 1) - 0.5), value});
        }
        add_dots(points, with_alpha(column.colour, 190), points.size() > 60 ? 4 : 7);
        if (const std::vector<double>& bar = column.interval; !bar.empty()) {
            add_line({{x - 0.06, bar[0]},
                      {x + 0.06, bar[0]},
                      {x, bar[0]},
                      {x, bar[2]},
                      {x - 0.06, bar[2]},
                      {x + 0.06, bar[2]}},
                     QPen(column.colour.now(), 2));
            add_dots({{x, bar[1]}}, column.colour, 9);
        }
        ++x;
    }
    values->setRange(low, high);

    chart->setGeometry(QRect({}, place.size()));
    // Lay out twice: only the second pass knows how wide the labels are.
    for (int pass = 0; pass < 2; ++pass) {
        chart->layout()->invalidate();
        chart->layout()->activate();
    }
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    scene.render(&painter, place, QRect({}, place.size()));
    painter.restore();
}

} // namespace kneepoint
