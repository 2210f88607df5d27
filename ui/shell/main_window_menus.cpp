#include "core/plan/plan_file.h"
#include "ui/charts/chart_grid.h"
#include "ui/compare/bench_panel.h"
#include "ui/compare/compare_page.h"
#include "ui/journey/requests_page.h"
#include "ui/journey/response_pane.h"
#include "ui/journey/step_tree.h"
#include "ui/kit/number_box.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/results/linearity_page.h"
#include "ui/results/recovery_page.h"
#include "ui/shell/demo_card.h"
#include "ui/shell/export_menu.h"
#include "ui/shell/launcher.h"
#include "ui/shell/main_window.h"
#include "ui/shell/manual.h"
#include "ui/shell/plan_files.h"
#include "ui/shell/recent_files.h"
#include "ui/shell/results_place.h"
#include "ui/shell/runs_panel.h"
#include "ui/shell/top_bar.h"
#include "ui/state/workspace.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QMessageBox>
#include <QStackedWidget>
#include <QTabWidget>

namespace kneepoint {

QMenu* MainWindow::make_examples_menu() {
    auto* menu = named(new QMenu(tr("Open an exa&mple"), this), "examples_menu", tr("Examples"));
    for (const auto& [name, title] : {std::pair("breaking-point", tr("&Breaking point")),
                                      {"spike-and-recovery", tr("&Spike and recovery")},
                                      {"concurrent-users", tr("&Concurrent users")},
                                      {"growing-body", tr("&Growing body")},
                                      {"shop-with-thresholds", tr("Shop with &thresholds")},
                                      {"websocket", tr("&WebSocket")},
                                      {"server-sent-events", tr("Server-sent &events")},
                                      {"language-model", tr("&Language model")}}) {
        menu->addAction(
            title, this,
            [this, path = QString(":/examples/%1.json").arg(name), shown = QString(title).remove('&')] {
                files_->after_keeping_work([=, this] {
                    Plan plan = load_plan(path).value();
                    plan.variables = {{"base", demo_->url().chopped(1)}};
                    workspace_->start_anew(plan, shown);
                });
            });
    }
    return menu;
}

QMenu* MainWindow::make_theme_menu() {
    auto* menu = new QMenu(tr("T&heme"), this);
    auto* group = new QActionGroup(menu);
    for (const auto& [name, title, theme] :
         {std::tuple("theme_desktop", tr("As the de&sktop"), std::optional<Theme>()),
          {"theme_light", tr("&Light"), Theme::Light},
          {"theme_dark", tr("&Dark"), Theme::Dark}}) {
        QAction* action =
            group->addAction(menu->addAction(title, this, [wanted = theme] { choose_theme(wanted); }));
        action->setObjectName(name);
        action->setCheckable(true);
        action->setChecked(theme == chosen_theme());
    }
    return menu;
}

void MainWindow::add_help_menu() {
    const auto show = [this](const QString& link) {
        manual_ = manual_ != nullptr ? manual_ : new Manual(this);
        manual_->show_page(QUrl(link));
    };
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Manual"), Qt::Key_F1, this, [show] { show("first-test.md"); });
    help->addAction(tr("&Keys"), this, [show] { show("window.md#keys"); });
    help->addAction(tr("&About Kneepoint"), this, [this] {
        QMessageBox::about(
            this, tr("About Kneepoint"),
            tr("Kneepoint %1 draws, runs and explains HTTP stress tests.\n\nA virtual user (VU) is one pass "
               "through the plan's requests, and VU/s is how many start each second.\n\nTest only servers "
               "that you may test. Free software under the GNU GPL, version 3.")
                .arg(KNEEPOINT_VERSION));
    });
}

void MainWindow::add_menus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addAction(tr("&New plan"), QKeySequence::New, this,
                    [this] { files_->after_keeping_work([this] { new_plan(); }); });
    file->addAction(tr("&Open…"), QKeySequence::Open, this, &MainWindow::ask_to_open);
    auto* recent_files = new RecentFiles(this);
    connect(recent_files, &RecentFiles::chosen, this, &MainWindow::open);
    file->addMenu(recent_files);
    file->addMenu(make_examples_menu());
    file->addAction(tr("&Import…"), QKeySequence("Ctrl+I"), this, &MainWindow::ask_to_import);
    file->addAction(tr("Re&cord a visit…"), importer_, &Importer::record);
    file->addAction(tr("&Save plan"), QKeySequence::Save, this, [this] {
        finish_typing();
        files_->save();
    });
    file->addAction(tr("Save plan &as…"), QKeySequence("Ctrl+Shift+S"), this, [this] {
        finish_typing();
        files_->save_as();
    });
    file->addSeparator();
    file->addMenu(export_);
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &QWidget::close);

    add_edit_menu();
    add_view_menu();
    add_run_menu();
    add_help_menu();
}

void MainWindow::add_edit_menu() {
    QUndoStack& steps = workspace_->document().undo_stack();
    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = edit->addAction({}, QKeySequence::Undo, &steps, &QUndoStack::undo);
    QAction* redo = edit->addAction({}, &steps, &QUndoStack::redo);
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    edit->addSeparator();
    edit->addAction(tr("Go to the UR&L"), QKeySequence("Ctrl+L"), this, &MainWindow::focus_url);
    edit->addAction(tr("Go to the &steps"), QKeySequence("Ctrl+J"), this,
                    [this] { requests_page_->tree().go_to(); });
    edit->addAction(tr("&Find in the response"), QKeySequence::Find, this, [this] {
        if (requests_page_->isVisible()) {
            requests_page_->response().focus_search();
        }
    });
    // Only Design changes the plan.
    const auto refresh = [=, this, &steps] {
        const bool is_designing = places_->currentWidget() == design_;
        undo->setEnabled(is_designing && steps.canUndo());
        redo->setEnabled(is_designing && steps.canRedo());
        undo->setText(steps.canUndo() ? tr("&Undo: %1").arg(steps.undoText()) : tr("&Undo"));
        redo->setText(steps.canRedo() ? tr("&Redo: %1").arg(steps.redoText()) : tr("&Redo"));
    };
    connect(places_, &QStackedWidget::currentChanged, centralWidget(), refresh);
    connect(&steps, &QUndoStack::indexChanged, centralWidget(), refresh);
    refresh();
}

void MainWindow::add_view_menu() {
    QMenu* view = menuBar()->addMenu(tr("&View"));
    for (int place = 0; place < places_->count(); ++place) {
        view->addAction(top_bar_->places().tabText(place), QKeySequence(QString("Ctrl+%1").arg(place + 1)),
                        this, [this, place] { places_->setCurrentIndex(place); });
    }
    view->addSeparator();
    // These entries are the pages of the current place.
    const auto pages = [this] { return pages_by_place().at(places_->currentIndex()); };
    for (int page = 0; page < std::ranges::max(pages_by_place(), {}, &QTabWidget::count)->count(); ++page) {
        QAction* action =
            view->addAction({}, QKeySequence(QString("Alt+%1").arg(page + 1)), this, [pages, page] {
                pages()->setCurrentIndex(page);
                pages()->setFocus();
            });
        const auto refresh = [=] {
            action->setText(pages()->tabText(page));
            action->setVisible(page < pages()->count());
        };
        connect(places_, &QStackedWidget::currentChanged, action, refresh);
        refresh();
    }
    view->addSeparator();
    view->addAction(make_view_switch("side_shown", tr("The list of &runs"), Qt::Key_F9, results_->runs()));
    view->addMenu(make_theme_menu());
    view->addAction(tr("Reset &zoom"), QKeySequence("Ctrl+0"), this, [this] {
        for (ChartGrid* charts : findChildren<ChartGrid*>()) {
            charts->set_range(std::nullopt);
        }
    });
}

void MainWindow::add_run_menu() {
    QMenu* load = menuBar()->addMenu(tr("&Run"));
    QList<QAction*> starts{load->addAction(tr("&Run"), QKeySequence("Ctrl+R"), launcher_, &Launcher::run),
                           load->addAction(tr("&Try each scenario once"), QKeySequence("Ctrl+T"), this,
                                           [this] { launcher_->try_once(NodeId::None); }),
                           load->addAction(tr("Send &up to the chosen request"), QKeySequence("Ctrl+Return"),
                                           this, &MainWindow::send_chosen)};
    QAction* stop = load->addAction(tr("&Stop"), QKeySequence("Ctrl+."), workspace_.get(), &Workspace::stop);
    load->addSeparator();
    const auto add_experiment = [&](const QString& title, const QString& purpose,
                                    const std::function<void()>& start) {
        starts << load->addAction(title, this, start);
        experiments_->addSeparator();
        experiments_->addAction(starts.back());
        experiments_->addAction(purpose)->setEnabled(false);
    };
    add_experiment(tr("&Find the breaking point…"),
                   tr("Raises the load by itself, up to a ceiling that you set"),
                   [this] { launcher_->search(); });
    add_experiment(tr("Test &linearity…"), tr("Shows whether a light test can be scaled up"),
                   [this] { results_->linearity().prepare(); });
    add_experiment(tr("Test re&covery…"), tr("Shows whether the server comes back after a spike"),
                   [this] { results_->recovery().prepare(); });
    add_experiment(tr("&Benchmark…"), tr("Sends two variants in turns, and says which is faster"),
                   [this] { turn_to(compare_->bench()); });
    const auto refresh = [=, this] {
        for (QAction* action : starts) {
            action->setEnabled(!workspace_->is_busy());
        }
        stop->setEnabled(workspace_->is_busy() || workspace_->trial().is_busy());
    };
    connect(workspace_.get(), &Workspace::changed, centralWidget(), refresh);
    refresh();
}

} // namespace kneepoint
