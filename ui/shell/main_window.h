#pragma once

#include "core/base/result.h"

#include <QMainWindow>

#include <memory>

class QStackedWidget;
class QTabWidget;

namespace kneepoint {

class ComparePage;
class DemoCard;
class ExportMenu;
class Importer;
class Launcher;
class LoadPage;
class Manual;
class PlanFiles;
class RequestsPage;
class ResultsPlace;
class TopBar;
class Workspace;
struct PageContent;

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
    void lay_out_design();
    void connect_results();
    /// In the order of the places.
    std::array<QTabWidget*, 3> pages_by_place() const;
    void add_view_menu();
    void add_edit_menu();
    void add_run_menu();
    void focus_url();
    void ask_to_import();
    void send_chosen();
    void add_menus();
    QMenu* make_examples_menu();
    QMenu* make_theme_menu();
    void add_help_menu();
    void new_plan();
    void ask_to_open();

    PageContent shown_content() const;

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
    ExportMenu* export_ = nullptr;
    QMenu* experiments_ = nullptr;
    TopBar* top_bar_ = nullptr;
    QStackedWidget* places_ = nullptr;
    QTabWidget* design_ = nullptr;
    LoadPage* load_page_ = nullptr;
    RequestsPage* requests_page_ = nullptr;
    ResultsPlace* results_ = nullptr;
    ComparePage* compare_ = nullptr;
    bool may_close_ = false;
};

} // namespace kneepoint
