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
            "Click a legend entry to hide or show it. In the chart, scroll to zoom, drag to pan, "
            "Shift-drag to select a range, and double-click to see all."));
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
    connect(plot, &TimePlot::range_asked, this, [this, plot](std::optional<TimeRange> range) {
        if (plot->spec().is_over_time()) {
            set_range(range);
        }
    });
    connect(plot, &TimePlot::cursor_moved, this, [this, plot](std::optional<double> time_s) {
        for (const Cell& cell : cells_) {
            cell.plot->set_cursor(plot->spec().is_over_time() ? time_s : std::nullopt);
        }
    });
    card->setParent(this);
    cells_.push_back({card, heading, plot});
}

void ChartGrid::arrange() {
    arranged_ = charts_.size();
    const auto count = static_cast<int>(arranged_);
    for (int index = 0; index < std::ssize(cells_); ++index) {
        grid_->removeWidget(cells_[index].card);
        grid_->setRowStretch(index / columns, index / columns * columns < (count == 5 ? 4 : count) ? 1 : 0);
        if (count == 5 && index == 4) {
            grid_->addWidget(cells_[index].card, 0, columns, 2, 1);
        } else if (count == 3) {
            grid_->addWidget(cells_[index].card, (index + 1) / columns,
                             index == 0 ? 0 : (index + 1) % columns, 1, index == 0 ? columns : 1);
        } else if (index < count) {
            grid_->addWidget(cells_[index].card, index / columns, index % columns);
        }
    }
    for (int column = 0; column <= columns; ++column) {
        grid_->setColumnStretch(column, column < (count == 5 ? 3 : std::min(count, columns)) ? 1 : 0);
    }
}

void ChartGrid::set_charts(std::vector<ChartSpec> charts) {
    charts_ = std::move(charts);
    while (cells_.size() < charts_.size()) {
        add_cell();
    }
    if (arranged_ != charts_.size()) {
        arrange();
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
    emit range_set();
    refresh();
}

std::vector<ChartSpec> ChartGrid::shown_charts() const {
    std::vector<ChartSpec> shown = charts_;
    for (ChartSpec& chart : shown) {
        chart.time = chart.is_over_time() ? zoom_.value_or(chart.time) : chart.time;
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
    const int heading_width =
        (width() + spacing) / (arranged_ == 5 ? 3 : std::clamp(static_cast<int>(arranged_), 1, columns)) -
        spacing - 2 * padding - 3;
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
