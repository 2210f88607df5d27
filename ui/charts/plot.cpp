#include "ui/charts/plot.h"

#include "core/base/format.h"
#include "ui/charts/summary_chart.h"
#include "ui/charts/tickers.h"
#include "ui/kit/theme.h"

#include <qcustomplot.h>

namespace kneepoint {
namespace {

/// Wide or dashed pens take far longer to draw, which matters on a long run.
constexpr qsizetype max_points_for_wide_pens = 400;
constexpr int left_margin = 52;
constexpr int max_thinned_columns = 600;

QPen pen_of(const QColor& colour, double width, Qt::PenStyle stroke) {
    return {colour, width, stroke, Qt::FlatCap, Qt::RoundJoin};
}

} // namespace

class Plot::Canvas final : public QCustomPlot {
public:
    explicit Canvas(Plot& owner) : QCustomPlot(&owner), owner_(owner) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);

        axisRect()->setAutoMargins(QCP::msNone);
        axisRect()->setMinimumSize(10, 10);
        for (QCPAxis* axis : {xAxis, yAxis, yAxis2}) {
            axis->setBasePen(Qt::NoPen);
            axis->setTickPen(Qt::NoPen);
            axis->setSubTicks(false);
            axis->setTickLabelFont(sized_font(11));

            axis->setTickLabelPadding(7);

            axis->grid()->setVisible(axis == yAxis);
        }

        yAxis2->setTicker(make_share_ticker());
    }

    void load(const ChartSpec& spec) {
        clearGraphs();
        clearItems();
        take_theme();
        xAxis->setTicker(spec.is_over_time() ? make_time_ticker() : make_unit_ticker(spec.x_unit));
        yAxis->setScaleType(spec.is_logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
        yAxis->setTicker(spec.quantity == ChartSpec::Quantity::Milliseconds
                             ? make_latency_ticker(spec.is_logarithmic)
                             : make_value_ticker());
        dashed_curves_ = 0;
        QCPRange values = spec.from_zero && !spec.is_logarithmic ? QCPRange(0, 0) : QCPRange(NAN, NAN);
        bool has_shares = false;
        // Draw solid curves in reverse, so that the legend's first is on top. Dashed ones follow, so that a
        // model shows over the line that it fits.
        for (const bool solid : {true, false}) {
            for (auto curve = spec.curves.rbegin(); curve != spec.curves.rend(); ++curve) {
                if (!curve->hidden && (curve->stroke == Qt::SolidLine) == solid) {
                    add_curve(*curve, spec.time, values);
                    has_shares = has_shares || curve->is_share;
                }
            }
        }
        const bool empty =
            std::ranges::all_of(spec.curves, [](const Curve& curve) { return curve.points.isEmpty(); });
        xAxis->setRange(spec.time.from_s, spec.time.to_s);
        const double top = spec.top.value_or(values.upper > 1e-9 ? values.upper * 1.15
                                                                 : std::max(1.0, -0.15 * values.lower));
        // Start the axis a little below zero, or half of a line at zero would be cut off.
        const double margin = spec.top ? 0 : 0.015;
        if (spec.is_logarithmic) {
            const auto decade = [](double value) {
                return std::pow(10, std::floor(std::log10(value > 1e-3 ? value : 1e-3)));
            };
            yAxis->setRange(decade(values.lower), std::max(11 * decade(values.lower), 1.5 * values.upper));
        } else if (spec.from_zero || !std::isfinite(values.size())) {
            yAxis->setRange(std::min(-margin * top, values.lower * 1.1), top);
        } else {
            const double room = std::max(0.15 * values.size(), 0.02 * values.upper + 1e-9);
            yAxis->setRange(values.lower - room, values.upper + room);
        }
        for (const Band& band : spec.bands) {
            if (const TimeRange seen{std::max(band.range.from_s, spec.time.from_s),
                                     std::min(band.range.to_s, spec.time.to_s)};
                seen.length_s() > 0) {
                add_band({seen, band.label});
            }
        }
        xAxis->setVisible(!empty || spec.is_over_time());
        yAxis->setVisible(!empty);
        yAxis->grid()->setVisible(!empty);
        yAxis2->setRange(-margin * 1.02, 1.02);
        yAxis2->setVisible(has_shares);
        right_margin_ = has_shares || spec.top ? 44 : 22;
        int labels = 0;
        for (const Marker& marker : spec.markers) {
            if (!empty && marker.time_s >= spec.time.from_s && marker.time_s <= spec.time.to_s) {
                add_marker(marker, spec, marker.label.isEmpty() ? 0 : labels++ % 3);
            }
        }
        if (empty && spec.columns.empty()) {
            add_text(spec.placeholder, colour::muted, 12)
                ->position->setCoords(spec.time.from_s + spec.time.length_s() / 2, 0.5);
        }
    }

    void fit(QSize size) {
        const int label_width =
            QFontMetrics(sized_font(11))
                .horizontalAdvance(axis_number(std::min(round_step(yAxis->range().upper), 5000.0)));
        axisRect()->setMargins({std::max(left_margin, label_width + 12), 8, right_margin_, 24});
        xAxis->ticker()->setTickCount(std::clamp(size.width() / 70, 2, 13));
        yAxis->ticker()->setTickCount(std::clamp((size.height() - 24) / 22, 2, 8));
        setViewport({{}, size});
        updateLayout();
    }

private:
    void take_theme() {
        setBackground(colour::card.now());
        for (QCPAxis* axis : {xAxis, yAxis, yAxis2}) {
            axis->setTickLabelColor(colour::muted);
            axis->grid()->setPen(QPen(colour::grid.now()));
            axis->grid()->setZeroLinePen(QPen(colour::control_border.now()));
        }
    }

    void paintEvent(QPaintEvent* event) override {
        QCustomPlot::paintEvent(event);
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        if (!owner_.spec_.columns.empty()) {
            paint_columns(painter, rect(), owner_.spec_);
        }
        if (owner_.hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
            painter.setPen(colour::accent);
            painter.drawRoundedRect(QRectF(rect()).adjusted(2.5, 0.5, -2.5, -0.5), 5, 5);
        }
        owner_.paint_overlay(painter);
    }

    void add_curve(const Curve& curve, TimeRange time, QCPRange& values) {
        // Qt's SVG writer does not clip, so the data is cut instead.
        const QList<QPointF> points = thinned(curve.points, time, max_thinned_columns);
        QVector<QCPGraphData> line;
        QVector<QCPGraphData> lone;
        line.reserve(points.size());
        const auto is_gap = [&](qsizetype i) {
            return i < 0 || i >= points.size() || std::isnan(points[i].y());
        };
        for (qsizetype i = 0; i < points.size(); ++i) {
            line.append({points[i].x(), points[i].y()});
            if (!is_gap(i) && !curve.is_share) {
                values.expand(points[i].y());
            }
            if (!is_gap(i) && (curve.stroke == Qt::NoPen || (is_gap(i - 1) && is_gap(i + 1)))) {
                lone.append(line.last());
            }
        }
        QCPAxis* value_axis = curve.is_share ? yAxis2 : yAxis;
        QCPGraph* graph = addGraph(xAxis, value_axis);
        graph->data()->set(line, true);
        QPen pen =
            pen_of(curve.colour, points.size() > max_points_for_wide_pens ? 1 : curve.width, curve.stroke);
        if (curve.stroke == Qt::DashLine) {
            // Dashes of different lengths, or one model would hide another that agrees with it.
            pen.setDashPattern({3.0 + dashed_curves_++ % 3, 3});
        }
        graph->setPen(pen);
        graph->setBrush(curve.filled ? QBrush(with_alpha(curve.colour, 40)) : QBrush());
        if (!lone.isEmpty()) {
            // A value between two gaps makes no line, so draw it as a dot.
            QCPGraph* dots = addGraph(xAxis, value_axis);
            dots->data()->set(lone, true);
            dots->setLineStyle(QCPGraph::lsNone);
            dots->setScatterStyle(
                {QCPScatterStyle::ssDisc, curve.colour, curve.stroke == Qt::NoPen ? 6.0 : 4.0});
        }
    }

    void add_band(const Band& band) {
        auto* shade = new QCPItemRect(this);
        shade->setPen(Qt::NoPen);
        shade->setBrush(with_alpha(colour::faint, 45));
        for (QCPItemPosition* corner : {shade->topLeft, shade->bottomRight}) {
            corner->setTypeY(QCPItemPosition::ptAxisRectRatio);
            corner == shade->topLeft ? corner->setCoords(band.range.from_s, 0)
                                     : corner->setCoords(band.range.to_s, 1);
        }
        QCPItemText* text = add_text(band.label, colour::muted, 11);
        text->setPositionAlignment(Qt::AlignTop | Qt::AlignLeft);
        text->setPadding({4, 2, 0, 0});
        text->position->setCoords(band.range.from_s, 0);
    }

    /// Whether the curves leave more room under them than above, between two times.
    bool is_clearer_below(const ChartSpec& spec, double one_s, double other_s) const {
        QCPRange taken(NAN, NAN);
        for (const Curve& curve : spec.curves) {
            for (const double time_s : {one_s, other_s}) {
                if (const auto value = curve.hidden ? std::nullopt : value_at(curve.points, time_s)) {
                    const QCPRange axis = (curve.is_share ? yAxis2 : yAxis)->range();
                    taken.expand((*value - axis.lower) / axis.size());
                }
            }
        }
        return taken.lower > 1 - taken.upper;
    }

    /// Labels are staggered over a few lines, so that neighbours do not overlap.
    void add_marker(const Marker& marker, const ChartSpec& spec, int label_line) {
        auto* line = new QCPItemLine(this);
        line->setPen(pen_of(marker.colour, 1.2, marker.stroke));
        for (QCPItemPosition* end : {line->start, line->end}) {
            end->setTypeY(QCPItemPosition::ptAxisRectRatio);
            end->setCoords(marker.time_s, end == line->start ? 0 : 1);
        }
        if (!marker.label.isEmpty()) {
            QCPItemText* text = add_text(marker.label, marker.colour, 11);
            const double reach_s = 0.2 * spec.time.length_s();
            const bool to_the_left = marker.time_s > spec.time.from_s + 1.25 * reach_s;
            const bool below =
                is_clearer_below(spec, marker.time_s, marker.time_s + (to_the_left ? -reach_s : reach_s));
            text->setPositionAlignment((below ? Qt::AlignBottom : Qt::AlignTop) |
                                       (to_the_left ? Qt::AlignRight : Qt::AlignLeft));
            text->setPadding({4, 13 * label_line, 4, 13 * label_line + 1});
            text->position->setCoords(marker.time_s, below ? 1 : 0);
        }
    }

    QCPItemText* add_text(const QString& words, const QColor& ink, int pixels) {
        auto* text = new QCPItemText(this);
        text->setText(words);
        text->setColor(ink);
        text->setFont(sized_font(pixels));
        text->setClipToAxisRect(false);
        text->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
        return text;
    }

    Plot& owner_;
    int dashed_curves_ = 0;
    int right_margin_ = 0;
};

Plot::Plot() : canvas_(new Canvas(*this)) {
    setMinimumSize(200, 64);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::set_spec(ChartSpec spec) {
    spec_ = std::move(spec);
    canvas_->load(spec_);
    canvas_->fit(size());
    canvas_->replot(QCustomPlot::rpQueuedReplot);
}

QRect Plot::area() const {
    return canvas_->axisRect()->rect();
}

QPointF Plot::pixel_of(QPointF value) const {
    return {canvas_->xAxis->coordToPixel(value.x()), canvas_->yAxis->coordToPixel(value.y())};
}

QPointF Plot::value_of(QPointF pixel) const {
    return {canvas_->xAxis->pixelToCoord(pixel.x()), canvas_->yAxis->pixelToCoord(pixel.y())};
}

void Plot::update_overlay() {
    canvas_->update();
}

void Plot::resizeEvent(QResizeEvent* /*event*/) {
    canvas_->fit(size());
    canvas_->resize(size());
}

void Plot::changeEvent(QEvent* event) {
    // The theme has changed.
    if (event->type() == QEvent::StyleChange) {
        set_spec(spec_);
    }
    QWidget::changeEvent(event);
}

PlotSurface::PlotSurface(QPaintDevice& device, bool is_vector)
    : painter_(std::make_unique<QCPPainter>(&device)) {
    painter_->setMode(QCPPainter::pmVectorized, is_vector);
    painter_->setMode(QCPPainter::pmNoCaching);
    painter_->setMode(QCPPainter::pmNonCosmetic);
}

PlotSurface::~PlotSurface() = default;

QPainter& PlotSurface::painter() {
    return *painter_;
}

void PlotSurface::draw(const ChartSpec& spec, const QRect& place) {
    if (!spec.columns.empty()) {
        paint_columns(*painter_, place, spec);
        return;
    }
    Plot plot;
    plot.canvas_->load(spec);
    plot.canvas_->fit(place.size());
    painter_->save();
    painter_->translate(place.topLeft());
    plot.canvas_->toPainter(painter_.get(), place.width(), place.height());
    painter_->restore();
}

} // namespace kneepoint
