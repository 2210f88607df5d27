#pragma once

#include <QFrame>

class QComboBox;
class QLabel;
class QMenu;
class QPushButton;
class QTabBar;

namespace kneepoint {

class Workspace;

/// The plan's name and environment, the three places, and the main buttons.
class TopBar : public QFrame {
    Q_OBJECT

public:
    TopBar(Workspace& workspace, QMenu& export_menu, QMenu& experiments);

    QTabBar& places() { return *places_; }
    void focus_run();

signals:
    void try_asked();
    void run_asked();

private:
    void refresh();

    Workspace& workspace_;
    QLabel* name_;
    QComboBox* environment_;
    QTabBar* places_;
    QPushButton* try_;
    QPushButton* run_;
    QPushButton* experiments_;
};

} // namespace kneepoint
