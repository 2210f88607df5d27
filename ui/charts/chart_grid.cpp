#include "ui/charts/chart_grid.h"

#include "ui/charts/chart_heading.h"
#include "ui/charts/time_plot.h"
#include "ui/widgets.h"

#include <QMouseEvent>
#include <QPainter>

#include <span>

namespace kneepoint {
namespace {

constexpr int columns = 2;
constexpr int spacing = 8;
constexpr int padding = 12;

class HeadingWidget final : public QWidget {
public:
    HeadingWidget(const Plot& plot, std::function<void(const QString&)> on_click)
        : plot_(plot), on_click_(std::move(on_click)) {
        setMouseTracking(true);
        setToolTip(ChartGrid::tr(
            "Click a legend entry to hide or show it. In the chart, scroll to zoom, drag to pan and "
            "double-click to see all."));
    }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        heading().paint(painter);
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        setCursor(heading().label_at(event->pos()).isEmpty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
    }

    void mousePressEvent(QMouseEvent* event) override {
        if (const QString label = heading().label_at(event->pos());
            !label.isEmpty() && event->button() == Qt::LeftButton) {
            on_click_(label);
        }
    }

    ChartHeading heading() const { return {plot_.spec(), width()}; }

    const Plot& plot_;
    std::function<void(const QString&)> on_click_;
};

} // namespace

ChartGrid::ChartGrid() : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins({});
    grid_->setSpacing(spacing);
}

void ChartGrid::add_cell() {
    auto* plot = new TimePlot;
    auto* heading = new HeadingWidget(*plot, [this](const QString& label) {
        if (!hidden_labels_.remove(label)) {
            hidden_labels_.insert(label);
        }
        refresh();
    });
    QFrame* card =
        make_card(column({row({padding - 2, heading, padding - 2}, 0), {plot, 1}}, 0), {2, 8, 2, 3});
    card->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(card, &QWidget::customContextMenuRequested, this, [this, card, plot](QPoint position) {
        emit menu_asked(plot->spec().name, card->mapToGlobal(position));
    });
    connect(plot, &TimePlot::range_asked, this, &ChartGrid::set_range);
    connect(plot, &TimePlot::cursor_moved, this, [this](std::optional<double> time_s) {
        for (const Cell& cell : cells_) {
            cell.plot->set_cursor(time_s);
        }
    });
    const auto index = static_cast<int>(cells_.size());
    grid_->addWidget(card, index / columns, index % columns);
    grid_->setRowStretch(index / columns, 1);
    grid_->setColumnStretch(index % columns, 1);
    cells_.push_back({card, heading, plot});
}

void ChartGrid::set_charts(std::vector<ChartSpec> charts) {
    charts_ = std::move(charts);
    while (cells_.size() < charts_.size()) {
        add_cell();
    }
    set_range(zoom_);
}

void ChartGrid::set_range(std::optional<TimeRange> range) {
    const double whole_s = charts_.empty() ? 0 : charts_.front().time.to_s;
    zoom_.reset();
    if (range && range->length_s() < whole_s) {
        const double from_s = std::clamp(range->from_s, 0.0, whole_s - range->length_s());
        zoom_ = TimeRange{from_s, from_s + range->length_s()};
    }
    refresh();
}

std::vector<ChartSpec> ChartGrid::shown_charts() const {
    std::vector<ChartSpec> shown = charts_;
    for (ChartSpec& chart : shown) {
        chart.time = zoom_.value_or(chart.time);
        for (Curve& curve : chart.curves) {
            curve.hidden = hidden_labels_.contains(curve.label);
        }
    }
    return shown;
}

void ChartGrid::refresh() {
    if (!isVisible()) {
        return;
    }
    std::vector<ChartSpec> shown = shown_charts();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        cells_[i].card->setVisible(i < shown.size());
        if (i < shown.size()) {
            named(cells_[i].plot, qPrintable(shown[i].name + "_chart"), tr("%1 chart").arg(shown[i].title));
            cells_[i].plot->set_spec(std::move(shown[i]));
            cells_[i].heading->update();
        }
    }
    fit_headings();
}

/// Charts in one row get headings of one height, so that their axes line up.
void ChartGrid::fit_headings() {
    const int heading_width = (width() - spacing) / columns - 2 * padding - 3;
    for (std::size_t first = 0; first < cells_.size(); first += columns) {
        const auto line =
            std::span(cells_).subspan(first, std::min<std::size_t>(columns, cells_.size() - first));
        int height = 0;
        for (const Cell& cell : line) {
            height = std::max(height, ChartHeading(cell.plot->spec(), heading_width).height());
        }
        for (const Cell& cell : line) {
            cell.heading->setFixedHeight(height);
        }
    }
}

void ChartGrid::resizeEvent(QResizeEvent* /*event*/) {
    fit_headings();
}

void ChartGrid::showEvent(QShowEvent* /*event*/) {
    refresh();
}

} // namespace kneepoint
