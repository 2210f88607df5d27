#pragma once

#include "core/base/result.h"

#include <QMainWindow>

#include <memory>

class QTabWidget;

namespace kneepoint {

class DemoCard;
class ExportMenu;

class Importer;
class Launcher;
class Manual;
class PlanFiles;
class RequestsPage;
class SettingsPage;
class TestPage;
class TopBar;
class Workspace;

struct Sheet;

/// Lays the parts out and connects them. The state is in Workspace.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    /// Opens a plan, a run or a file to import. This sends nothing.
    void open(const QString& path);
    /// Ends the program with no question, as a signal asks. A run is stored, and unsaved work comes back at
    /// the next start.
    void end_unasked();
    Workspace& workspace() { return *workspace_; }

private:
    void lay_out();
    void add_menus();
    QMenu* make_examples_menu();
    QMenu* make_theme_menu();
    void add_help_menu();
    void new_plan();
    void ask_to_open(const QString& title, const QString& filter);

    Sheet shown_sheet() const;

    void show_error(const Error& error);
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

    std::unique_ptr<Workspace> workspace_;
    DemoCard* demo_;
    PlanFiles* files_;
    Importer* importer_;
    Launcher* launcher_;
    Manual* manual_ = nullptr;
    QWidget* side_ = nullptr;
    ExportMenu* export_ = nullptr;
    TopBar* top_bar_ = nullptr;
    QTabWidget* tabs_ = nullptr;
    TestPage* test_page_ = nullptr;
    RequestsPage* requests_page_ = nullptr;
    SettingsPage* settings_page_ = nullptr;
    bool may_close_ = false;
};

} // namespace kneepoint
