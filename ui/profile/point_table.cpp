#include "ui/profile/point_table.h"

#include "ui/profile/gestures.h"

#include <QHeaderView>
#include <QKeyEvent>

#include <cmath>

namespace kneepoint {

class PointTable::Points final : public QAbstractTableModel {
public:
    explicit Points(PointTable& table) : QAbstractTableModel(&table), table_(table) {}

    const Profile& profile() const { return profile_; }

    void set_profile(const Profile& profile, const QString& unit) {
        if (profile.points().size() != profile_.points().size() || unit != unit_) {
            beginResetModel();
            unit_ = unit;
            profile_ = profile;
            endResetModel();
        } else if (profile != profile_) {
            profile_ = profile;
            emit dataChanged(index(0, 0), index(rowCount({}) - 1, 1));
        }
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(profile_.points().size());
    }
    int columnCount(const QModelIndex& /*parent*/) const override { return 2; }
    Qt::ItemFlags flags(const QModelIndex& cell) const override {
        return QAbstractTableModel::flags(cell) | Qt::ItemIsEditable;
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
        return role != Qt::DisplayRole ? QVariant() : section == 0 ? PointTable::tr("Time, s") : unit_;
    }

    QVariant data(const QModelIndex& cell, int role) const override {
        if (role == Qt::TextAlignmentRole) {
            return (Qt::AlignRight | Qt::AlignVCenter).toInt();
        }
        if (role != Qt::DisplayRole && role != Qt::EditRole) {
            return {};
        }
        const Point& point = profile_.points().at(cell.row());
        const double exact = cell.column() == 0 ? point.time_s : point.level;
        const double shown =
            role == Qt::DisplayRole && exact >= 0.01 ? std::round(exact * 1000) / 1000 : exact;
        return QLocale().toString(shown, 'f', QLocale::FloatingPointShortest);
    }

    bool setData(const QModelIndex& cell, const QVariant& value, int /*role*/) override {
        bool is_number = false;
        const double number = QLocale().toDouble(value.toString(), &is_number);
        std::vector<Point> points = profile_.points();
        (cell.column() == 0 ? points.at(cell.row()).time_s : points.at(cell.row()).level) = number;
        const Result<> checked =
            is_number ? check_points(points)
                      : bad_input(PointTable::tr("\"%1\" is not a number. Type one such as %2, with no unit.")
                                      .arg(value.toString().left(40), QLocale().toString(12.5)));
        if (checked) {
            emit table_.edited(Profile(std::move(points)), PointTable::tr("Edit point"));
        } else {
            emit table_.refused(checked.error().message);
        }
        return checked.has_value();
    }

private:
    PointTable& table_;
    Profile profile_;
    QString unit_;
};

PointTable::PointTable() : points_(new Points(*this)) {
    setModel(points_);
    setShowGrid(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setTabKeyNavigation(false);
    setEditTriggers(DoubleClicked | SelectedClicked | EditKeyPressed | AnyKeyPressed);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(25);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    horizontalHeader()->setHighlightSections(false);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& cell) {
        if (cell.isValid()) {
            emit selected(cell.row());
        }
    });
}

void PointTable::set_profile(const Profile& profile, const QString& unit) {
    points_->set_profile(profile, unit);
}

void PointTable::select(std::size_t index) {
    setCurrentIndex(points_->index(static_cast<int>(index), std::max(0, currentIndex().column())));
}

void PointTable::add_point() {
    const std::vector<Point>& points = points_->profile().points();
    const std::size_t after = currentIndex().isValid() ? currentIndex().row() : points.size() - 1;
    const Point next =
        after + 1 < points.size() ? points[after + 1] : Point{points[after].time_s + 20, points[after].level};
    const Point added{std::midpoint(points[after].time_s, next.time_s),
                      std::midpoint(points[after].level, next.level)};
    std::vector<Point> grown = points;
    grown.insert(grown.begin() + static_cast<std::ptrdiff_t>(after) + 1, added);
    if (const auto checked = check_points(grown); !checked) {
        emit refused(checked.error().message);
        return;
    }
    emit edited(Profile(std::move(grown)), tr("Add point"));
    select(after + 1);
    setFocus();
}

void PointTable::keyPressEvent(QKeyEvent* event) {
    const QModelIndex cell = currentIndex();
    if (event->key() == Qt::Key_Delete && cell.isValid()) {
        emit edited(without_point(points_->profile(), cell.row()), tr("Remove point"));
        select(std::min(cell.row(), points_->rowCount({}) - 1));
    } else if (event->key() == Qt::Key_Insert) {
        add_point();
    } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && state() != EditingState &&
               cell.isValid()) {
        edit(cell);
    } else {
        QTableView::keyPressEvent(event);
    }
}

} // namespace kneepoint
