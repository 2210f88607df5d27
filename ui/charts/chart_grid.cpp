#include "ui/charts/chart_grid.h"

#include "ui/charts/chart_heading.h"
#include "ui/charts/time_plot.h"
#include "ui/kit/widgets.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>

#include <span>

namespace kneepoint {
namespace {

constexpr int spacing = 8;
constexpr int padding = 12;

constexpr int lowest_plot = 152;

class HeadingWidget final : public QWidget {
public:
    HeadingWidget(const Plot& plot, std::function<void(const QString&)> on_click)
        : plot_(plot), on_click_(std::move(on_click)) {
        setMouseTracking(true);
        setToolTip(
            ChartGrid::tr("Click a legend entry to hide or show it.\nIn the chart: Ctrl+scroll zooms, a drag "
                          "pans, Shift-drag selects a range, and a double click shows all.\nBy keys: arrows "
                          "move the cursor, Shift+arrows select, + and − zoom, and Esc shows all."));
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

QRect ChartGrid::place_of(int index) const {
    // The last of an odd number fills its row.
    return {index % columns_, index / columns_, index + 1 == arranged_ ? columns_ - index % columns_ : 1, 1};
}

QRect ChartGrid::extent() const {
    return {0, 0, columns_, (arranged_ + columns_ - 1) / columns_};
}

ChartGrid::ChartGrid(int columns) : grid_(new QGridLayout(this)), columns_(columns) {
    grid_->setContentsMargins({});
    grid_->setSpacing(spacing);
}

void ChartGrid::add_cell() {
    auto* plot = new TimePlot;
    auto* heading =
        new HeadingWidget(*plot, [this, plot](const QString& label) { toggle(plot->spec(), label); });
    plot->setMinimumHeight(lowest_plot);
    QFrame* card =
        make_card(column({row({padding - 2, heading, padding - 2}, 0), {plot, 1}}, 0), {2, 6, 2, 1});
    card->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(card, &QWidget::customContextMenuRequested, this,
            [this, card, plot](QPoint position) { show_menu(plot->spec(), card->mapToGlobal(position)); });
    connect(plot, &TimePlot::range_asked, this, [this, plot](std::optional<TimeRange> range) {
        if (plot->spec().is_over_time()) {
            set_range(range);
        }
    });
    connect(plot, &TimePlot::cursor_moved, this, [this, plot](std::optional<double> time_s) {
        for (const Cell& cell : cells_) {
            const bool shares_axis =
                cell.plot == plot || (plot->spec().is_over_time() && cell.plot->spec().is_over_time());
            cell.plot->set_cursor(shares_axis ? time_s : std::nullopt);
        }
    });
    card->setParent(this);
    // The plot is created after the widgets that follow the grid, so Tab would reach it after them.
    // setTabOrder ignores widgets that take no focus, hence the temporary focus policy.
    setFocusPolicy(Qt::TabFocus);
    setTabOrder(cells_.empty() ? static_cast<QWidget*>(this) : cells_.back().plot, plot);
    setFocusPolicy(Qt::NoFocus);
    cells_.push_back({card, heading, plot});
}

void ChartGrid::toggle(const ChartSpec& chart, const QString& label) {
    if (const auto curve = std::ranges::find(chart.curves, label, &Curve::label);
        curve != chart.curves.end()) {
        is_hidden_[{chart.name, label}] = !curve->hidden;
        refresh();
    }
}

void ChartGrid::set_logarithmic(bool is_logarithmic) {
    is_logarithmic_ = is_logarithmic;
    refresh();
}

void ChartGrid::set_smooth(bool is_smooth) {
    is_smooth_ = is_smooth;
    refresh();
}

void ChartGrid::show_menu(const ChartSpec& chart, QPoint screen_position) {
    QMenu menu(this);
    emit menu_opening(menu, chart.name);
    menu.addSeparator();
    QStringList labels;
    std::ranges::transform(chart.curves, std::back_inserter(labels), &Curve::label);
    labels.removeAll(QString());
    labels.removeDuplicates();
    for (const QString& label : std::as_const(labels)) {
        QAction* action =
            menu.addAction(as_menu_text(label), this, [this, &chart, label] { toggle(chart, label); });
        action->setCheckable(true);
        action->setChecked(!std::ranges::find(chart.curves, label, &Curve::label)->hidden);
    }
    menu.exec(screen_position);
}

void ChartGrid::arrange() {
    arranged_ = static_cast<int>(charts_.size());
    for (int index = 0; index < std::ssize(cells_); ++index) {
        grid_->removeWidget(cells_[index].card);
        if (const QRect place = place_of(index); index < arranged_) {
            grid_->addWidget(cells_[index].card, place.y(), place.x(), place.height(), place.width());
        }
    }

    for (int line = 0; line < grid_->rowCount(); ++line) {
        grid_->setRowStretch(line, line < extent().height() ? 1 : 0);
    }
    for (int column = 0; column < grid_->columnCount(); ++column) {
        grid_->setColumnStretch(column, column < extent().width() ? 1 : 0);
    }
}

void ChartGrid::set_charts(std::vector<ChartSpec> charts) {
    charts_ = std::move(charts);
    while (cells_.size() < charts_.size()) {
        add_cell();
    }
    if (arranged_ != std::ssize(charts_)) {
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
        chart.is_logarithmic |= is_logarithmic_ && chart.quantity == ChartSpec::Quantity::Milliseconds;
        const bool smooths = is_smooth_ && chart.quantity == ChartSpec::Quantity::Rate;
        chart.unit += smooths ? tr(", mean of 5 s") : QString();
        for (Curve& curve : chart.curves) {
            const auto switched = is_hidden_.find({chart.name, curve.label});
            curve.hidden = switched == is_hidden_.end() ? curve.hidden : switched->second;
            curve.points = smooths && curve.stroke == Qt::SolidLine && !curve.is_share
                               ? smoothed(curve.points)
                               : curve.points;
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

    // Keyed by a cell's first row and its row span.
    std::map<std::pair<int, int>, int> heights;
    for (int index = 0; index < arranged_; ++index) {
        const QRect place = place_of(index);
        const int room = place.width() * (width() + spacing) / extent().width() - spacing - 2 * padding - 3;
        int& height = heights[{place.y(), place.height()}];
        height = std::max(height, ChartHeading(cells_[index].plot->spec(), room).height());
    }
    for (int index = 0; index < arranged_; ++index) {
        const QRect place = place_of(index);
        cells_[index].heading->setFixedHeight(heights[{place.y(), place.height()}]);
    }
}

void ChartGrid::resizeEvent(QResizeEvent* /*event*/) {
    fit_headings();
}

void ChartGrid::showEvent(QShowEvent* /*event*/) {
    refresh();
}

} // namespace kneepoint
