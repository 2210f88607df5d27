#pragma once

#include <QFrame>

#include <optional>

class QComboBox;
class QLabel;

namespace kneepoint {

class NumberBox;
class PointTable;
class Profile;
class ProfileEditor;
class Workspace;
enum class Unit;

/// The profile editor with its tools, shapes, table and exact settings.
class EditorCard : public QFrame {
    Q_OBJECT

public:
    explicit EditorCard(Workspace& workspace);

private:
    QWidget* make_tools();
    QWidget* make_settings();
    QWidget* make_table();
    const Profile& curve() const;
    void show_scenarios();
    void set_profile(const Profile& profile, const QString& name);
    void set_unit(Unit unit);
    void ask_event(std::optional<std::size_t> index, double time_s);
    void refresh();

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
    QWidget* level_bar_;
    std::vector<QWidget*> locked_during_run_;
};

} // namespace kneepoint
