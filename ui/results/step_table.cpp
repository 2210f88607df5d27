#include "ui/results/step_table.h"

#include "core/base/format.h"
#include "core/plan/tree.h"
#include "core/report/run_tables.h"
#include "core/report/threshold_wording.h"
#include "ui/charts/measured.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

namespace kneepoint {
namespace {

enum StepColumn {
    Label,
    Count,
    PerSecond,
    Failed,
    P50,
    P95,
    P99,
    Max,
    Statuses,
    TimeShare,
    Course,
    StepColumnCount
};
constexpr int sort_role = Qt::UserRole;
constexpr int course_role = Qt::UserRole + 1;
constexpr int step_row_height = 26;

class SparklineDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const auto points = index.data(course_role).value<QList<QPointF>>();
        if (points.size() < 2) {
            return;
        }
        const QRectF place = QRectF(option.rect).adjusted(8, 5, -8, -5);
        const double top = std::ranges::max(points, {}, &QPointF::y).y();
        QPolygonF line;
        for (const QPointF& point : points) {
            line << QPointF(place.left() + place.width() * point.x() / points.last().x(),
                            place.bottom() - place.height() * point.y() / top);
        }
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(QPen(colour::blue.now(), 1.2));
        painter->drawPolyline(line);
        painter->restore();
    }
};

} // namespace

/// It works a row out only when that is asked for, since a plan may have a thousand and a live run changes
/// them all.
class StepTable::Steps final : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void take(const SharedReport& report) {
        const bool is_same_plan = report_ && report_->run.plan.scenarios == report->run.plan.scenarios;
        if (!is_same_plan) {
            beginResetModel();
            parts_ = parts_of(report->run.plan);
            labels_ = without_shared_origin(step_labels(report->run.plan), report->run.plan);
            requests_ = load_requests(report->run.plan).size();
        }
        report_ = report;
        all_time_ms_ = 0;
        outcomes_.clear();
        const bool has_steps = counts_steps(report->run.plan) && !report->run.info.imported;
        for (const Part& part : parts_) {
            outcomes_.push_back(has_steps && !part.is_block && part.index < report->run.totals.steps.size()
                                    ? &report->run.totals.steps[part.index].completed_here
                                    : &outcomes_of(report->run, part));
            all_time_ms_ += part.is_block ? 0 : time_in_ms(*outcomes_.back());
        }
        // A poll's waits are latency too, and belong to no request.
        all_time_ms_ = std::max(all_time_ms_, time_in_ms(report->run.totals.completed_here));
        is_same_plan ? emit dataChanged(index(0, 0), index(rowCount({}) - 1, StepColumnCount - 1))
                     : endResetModel();
    }

    Part part_at(int row) const { return parts_.at(row); }
    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(parts_.size());
    }
    int columnCount(const QModelIndex& /*parent*/) const override { return StepColumnCount; }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
        const QStringList titles{StepTable::tr("Step"),
                                 StepTable::tr("Count"),
                                 StepTable::tr("Per s"),
                                 StepTable::tr("Failed"),
                                 "p50",
                                 "p95",
                                 "p99",
                                 StepTable::tr("Max"),
                                 StepTable::tr("Statuses"),
                                 StepTable::tr("Of the time"),
                                 StepTable::tr("p50 over time")};
        return role == Qt::DisplayRole         ? titles.value(section)
               : role == Qt::TextAlignmentRole ? alignment_of(section)
                                               : QVariant();
    }

    QVariant data(const QModelIndex& cell, int role) const override {
        switch (role) {
        case Qt::DisplayRole: {
            // The tooltip has any further statuses.
            const QString text = text_of(cell.row(), cell.column());
            return cell.column() == Statuses && text.count("×") > 2 ? text.section(", ", 0, 1) + ", …" : text;
        }
        case Qt::TextAlignmentRole:
            return alignment_of(cell.column());
        case Qt::ToolTipRole:
            return as_html(
                (text_of(cell.row(), cell.column()).trimmed() + '\n' + missed_goals(cell).join('\n'))
                    .trimmed());
        case Qt::ForegroundRole:
            return !missed_goals(cell).isEmpty() || (cell.column() == Label && is_culprit(cell.row()))
                       ? colour::fault.now()
                       : QVariant();
        case Qt::FontRole:
            return sized_font(13, !missed_goals(cell).isEmpty() ||
                                          (cell.column() == Label && is_culprit(cell.row()))
                                      ? QFont::DemiBold
                                      : QFont::Normal);
        case sort_role:
            return cell.column() == Statuses ? QVariant(text_of(cell.row(), Statuses))
                                             : figure_of(cell.row(), cell.column()).value_or(-1);
        case course_role:
            return QVariant::fromValue(course_of(parts_[cell.row()]));
        default:
            return {};
        }
    }

private:
    static QVariant alignment_of(int column) {
        return (Qt::AlignVCenter |
                (column == Label || column == Statuses || column == Course ? Qt::AlignLeft : Qt::AlignRight))
            .toInt();
    }

    bool is_culprit(int row) const {
        const QStringList& steps = report_->verdict.steps;
        return !parts_[row].is_block && report_->verdict.kind == Verdict::Kind::Reached &&
               std::cmp_less(steps.size(), requests_) &&
               steps.contains(label_of(report_->run.plan, parts_[row]));
    }

    QStringList missed_goals(const QModelIndex& cell) const {
        static const QHash<QString, int> columns{
            {"error_rate", Failed}, {"p50_ms", P50}, {"p95_ms", P95}, {"p99_ms", P99}, {"max_ms", Max}};
        const Plan& plan = report_->run.plan;
        QStringList missed;
        for (const ThresholdResult& each : report_->thresholds) {
            if (each.passed == false && !each.threshold.is_on_capacity() && !each.threshold.figure &&
                columns.value(each.threshold.name, Label) == cell.column() &&
                (is_whole_vu(plan, parts_[cell.row()]) ||
                 parts_of(plan, each.threshold) == std::vector{parts_[cell.row()]})) {
                missed << describe(each);
            }
        }
        return missed;
    }

    std::optional<double> figure_of(int row, int column) const {
        const Outcomes& outcomes = *outcomes_[row];
        const auto count = static_cast<double>(outcomes.ok() + outcomes.failed());
        const auto latency_ms = [&](double fraction) {
            return outcomes.ok() > 0 ? std::optional(outcomes.ok_latency.percentile_ms(fraction))
                                     : std::nullopt;
        };
        switch (column) {
        case Count:
            return count;
        case PerSecond:
            return report_->run.info.length_s() > 0 ? count / report_->run.info.length_s() : 0;
        case Failed:
            return error_rate(outcomes.ok(), outcomes.failures);
        case P50:
            return latency_ms(0.5);
        case P95:
            return latency_ms(0.95);
        case P99:
            return latency_ms(0.99);
        case Max:
            return outcomes.ok() > 0 ? std::optional(outcomes.ok_latency.max_ms()) : std::nullopt;
        case TimeShare:
            return all_time_ms_ > 0 ? std::optional(time_in_ms(outcomes) / all_time_ms_) : std::nullopt;
        default:
            return row;
        }
    }

    QString text_of(int row, int column) const {
        if (column == Label) {
            return !is_culprit(row)
                       ? labels_[row]
                       : (report_->verdict.steps.size() == 1 ? StepTable::tr("%1  ◀ saturates first")
                                                             : StepTable::tr("%1  ◀ saturates"))
                             .arg(labels_[row]);
        }
        if (column == Statuses || column == Course) {
            QStringList statuses;
            for (const auto& [status, count] :
                 column == Course || parts_[row].is_block
                     ? std::vector<CauseCounts::Entry>()
                     : traffic_of(report_->run, parts_[row].index).statuses.commonest_first()) {
                statuses << QString::number(static_cast<int>(status)) + " × " + format_count(count);
            }
            return statuses.join(", ");
        }
        const std::optional<double> figure = figure_of(row, column);
        return !figure                                   ? "–"
               : column == Count                         ? format_count(std::llround(*figure))
               : column == PerSecond                     ? format_number(*figure)
               : column == Failed || column == TimeShare ? format_percent(*figure)
                                                         : format_latency(*figure);
    }

    QList<QPointF> course_of(Part part) const {
        constexpr std::size_t most_points = 60;
        const Series& series = report_->run.series;
        QList<QPointF> points;
        for (std::size_t i = 0; i < series.size(); i += 1 + series.size() / most_points) {
            if (const PartSecond own = part_second(report_->run, series[i], part); own.p50_ms > 0) {
                points.append({static_cast<double>(i), own.p50_ms});
            }
        }
        return points;
    }

    SharedReport report_;
    std::vector<Part> parts_;
    QStringList labels_;
    std::size_t requests_ = 0;
    std::vector<const Outcomes*> outcomes_;
    double all_time_ms_ = 0;
};

StepTable::StepTable() : steps_(new Steps(this)), sorted_(new QSortFilterProxyModel(this)) {
    named(this, "step_results", tr("Requests"));
    sorted_->setSourceModel(steps_);
    sorted_->setSortRole(sort_role);
    setModel(sorted_);
    setItemDelegateForColumn(Course, new SparklineDelegate(this));
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(step_row_height);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setDefaultSectionSize(72);
    horizontalHeader()->setSectionResizeMode(Label, QHeaderView::Stretch);
    horizontalHeader()->setSectionResizeMode(Statuses, QHeaderView::ResizeToContents);
    horizontalHeader()->setResizeContentsPrecision(30);
    for (const auto& [column, width] : {std::pair(Count, 76), {TimeShare, 92}, {Course, 106}}) {
        setColumnWidth(column, width);
    }
    setShowGrid(false);
    setWordWrap(false);
    setTextElideMode(Qt::ElideMiddle);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSortingEnabled(true);
    sortByColumn(Label, Qt::AscendingOrder);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &StepTable::choice_changed);
}

void StepTable::show_report(const SharedReport& report) {
    constexpr int most_rows = 12;
    steps_->take(report);
    setFixedHeight(horizontalHeader()->sizeHint().height() +
                   step_row_height * std::min(most_rows, sorted_->rowCount()) + 2);
}

std::vector<Part> StepTable::chosen_parts() const {
    std::vector<Part> parts;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        parts.push_back(steps_->part_at(sorted_->mapToSource(index).row()));
    }
    return parts;
}

void StepTable::keyPressEvent(QKeyEvent* event) {
    // The heading takes no focus, so the space bar sorts by the current cell's column.
    if (const int column = currentIndex().column();
        event->key() == Qt::Key_Space && event->modifiers() == Qt::NoModifier && column >= 0) {
        sortByColumn(column, sorted_->sortColumn() == column && sorted_->sortOrder() == Qt::DescendingOrder
                                 ? Qt::AscendingOrder
                                 : Qt::DescendingOrder);
    } else if (event->matches(QKeySequence::Copy)) {
        TextTable table;
        for (int row = -1; row < sorted_->rowCount(); ++row) {
            QStringList& cells = row < 0 ? table.header : table.rows.emplace_back();
            for (int each = 0; each < Course; ++each) {
                cells << (row < 0 ? sorted_->headerData(each, Qt::Horizontal)
                                  : sorted_->index(row, each).data())
                             .toString();
            }
        }
        QGuiApplication::clipboard()->setText(aligned(table));
    } else {
        QTableView::keyPressEvent(event);
    }
}

} // namespace kneepoint
