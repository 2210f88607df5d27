#pragma once

#include "core/plan/load.h"

#include <QFrame>

#include <map>
#include <optional>

class QComboBox;
class QLabel;

namespace kneepoint {

class NumberBox;
class PointTable;
class ProfileEditor;
class Workspace;

/// The profile editor with its tools, shapes, table and exact settings.
class EditorCard : public QFrame {
    Q_OBJECT

public:
    explicit EditorCard(Workspace& workspace);

    void refresh();

private:
    QWidget* make_tools();
    QWidget* make_settings();
    QWidget* make_table();
    const Profile& curve() const;
    void show_scenarios();
    void set_profile(const Profile& profile, const QString& name);
    void set_unit(Unit unit);
    void ask_event(std::optional<std::size_t> index, double time_s);
    /// Replaces the profile with one that was not drawn, and fits the axes to it.
    void take_profile(const Result<Profile>& profile, const QString& name);
    void import_table();
    QString restatement(const Load& load) const;

    Workspace& workspace_;
    ProfileEditor* editor_;
    PointTable* table_;
    QLabel* totals_;
    QLabel* fault_;
    NumberBox* length_;
    NumberBox* peak_;
    NumberBox* expected_;
    NumberBox* capacity_;
    NumberBox* rate_;
    QComboBox* unit_;
    /// Shown where each scenario has a profile of its own.
    QComboBox* scenario_;
    /// Another plan or another scenario is to be shown.
    bool needs_fitting_ = true;
    std::map<Unit, double> peak_by_unit_;
};

} // namespace kneepoint
