#pragma once

#include "core/plan/profile.h"

#include <QTableView>

namespace kneepoint {

/// The profile's points as exact numbers, for the keyboard.
class PointTable : public QTableView {
    Q_OBJECT

public:
    PointTable();

    void set_profile(const Profile& profile, const QString& unit);
    void select(std::size_t index);
    /// After the current row, or at the end.
    void add_point();

signals:
    void edited(const Profile& profile, const QString& name);
    void refused(const QString& message);
    void selected(std::size_t index);

private:
    class Points;

    void keyPressEvent(QKeyEvent* event) override;

    Points* points_;
};

} // namespace kneepoint
