#include "core/plan/plan_file.h"
#include "ui/charts/chart_grid.h"
#include "ui/kit/number_box.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/results/test_page.h"
#include "ui/shell/demo_card.h"
#include "ui/shell/export_menu.h"
#include "ui/shell/launcher.h"
#include "ui/shell/main_window.h"
#include "ui/shell/manual.h"
#include "ui/shell/plan_files.h"
#include "ui/shell/recent_files.h"
#include "ui/shell/top_bar.h"
#include "ui/state/workspace.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QMessageBox>
#include <QTabWidget>

namespace kneepoint {

QMenu* MainWindow::make_examples_menu() {
    auto* menu = named(new QMenu(tr("Open an exa&mple"), this), "examples_menu", tr("Examples"));
    for (const auto& [name, title] : {std::pair("breaking-point", tr("&Breaking point")),
                                      {"spike-and-recovery", tr("&Spike and recovery")},
                                      {"concurrent-users", tr("&Concurrent users")},
                                      {"growing-body", tr("&Growing body")},
                                      {"shop-with-thresholds", tr("Shop with &thresholds")}}) {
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
    QAction* fresh = file->addAction(tr("&New plan"), QKeySequence::New, this,
                                     [this] { files_->after_keeping_work([this] { new_plan(); }); });
    QAction* open = file->addAction(tr("&Open…"), QKeySequence::Open, this, [this] {
        ask_to_open(tr("Open"), tr("Plans and runs (*.json *.kneepoint);;All files (*)"));
    });
    auto* recent_files = new RecentFiles(this);
    connect(recent_files, &RecentFiles::chosen, this, &MainWindow::open);
    QAction* recent = file->addMenu(recent_files);
    QAction* examples = file->addMenu(make_examples_menu());
    QAction* import = file->addAction(tr("&Import…"), QKeySequence("Ctrl+I"), this, [this] {
        ask_to_open(tr("Import"), tr("JMeter plans and results, HAR, curl (*.jmx *.jtl *.csv *.xml *.har "
                                     "*.txt *.sh *.curl);;All files (*)"));
    });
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

    QUndoStack& steps = workspace_->document().undo_stack();
    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = edit->addAction({}, QKeySequence::Undo, &steps, &QUndoStack::undo);
    QAction* redo = edit->addAction({}, &steps, &QUndoStack::redo);
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    edit->addSeparator();
    edit->addAction(tr("Edit the UR&L"), QKeySequence("Ctrl+L"), top_bar_, &TopBar::focus_url);

    QMenu* view = menuBar()->addMenu(tr("&View"));
    for (int page = 0; page < tabs_->count(); ++page) {
        view->addAction(tabs_->tabText(page), QKeySequence(QString("Ctrl+%1").arg(page + 1)), this,
                        [this, page] { tabs_->setCurrentIndex(page); });
    }
    view->addSeparator();
    view->addAction(test_page_->editor_switch());
    view->addAction(make_view_switch("side_shown", tr("&Runs and demo server"), Qt::Key_F9, *side_));
    view->addMenu(make_theme_menu());
    view->addAction(tr("Reset &zoom"), QKeySequence("Ctrl+0"), this, [this] {
        for (ChartGrid* charts : findChildren<ChartGrid*>()) {
            charts->set_range(std::nullopt);
        }
    });

    QMenu* load = menuBar()->addMenu(tr("&Run"));
    QAction* start = load->addAction(tr("&Run"), QKeySequence("Ctrl+R"), this, [this] { launcher_->run(1); });
    QAction* find =
        load->addAction(tr("&Find breaking point…"), QKeySequence("Ctrl+F"), launcher_, &Launcher::search);
    QAction* stop = load->addAction(tr("&Stop"), QKeySequence("Ctrl+."), workspace_.get(), &Workspace::stop);
    QAction* once = load->addAction(tr("&Try once"), QKeySequence("Ctrl+T"), launcher_, &Launcher::try_once);

    add_help_menu();

    const auto refresh = [=, this, &steps] {
        const bool idle = !workspace_->is_busy();
        for (QAction* action : {fresh, open, recent, examples, import, start, find}) {
            action->setEnabled(idle);
        }
        stop->setEnabled(!idle);
        once->setEnabled(idle && !workspace_->trial().is_busy());
        undo->setEnabled(idle && steps.canUndo());
        redo->setEnabled(idle && steps.canRedo());
        undo->setText(steps.canUndo() ? tr("&Undo: %1").arg(steps.undoText()) : tr("&Undo"));
        redo->setText(steps.canRedo() ? tr("&Redo: %1").arg(steps.redoText()) : tr("&Redo"));
    };
    connect(workspace_.get(), &Workspace::changed, centralWidget(), refresh);
    connect(&steps, &QUndoStack::indexChanged, centralWidget(), refresh);
    refresh();
}

} // namespace kneepoint
