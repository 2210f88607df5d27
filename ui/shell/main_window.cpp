#include "ui/shell/main_window.h"

#include "ui/charts/chart_grid.h"
#include "ui/compare/bench_panel.h"
#include "ui/compare/compare_page.h"
#include "ui/compare/runs_panel.h"
#include "ui/journey/requests_page.h"
#include "ui/journey/settings_page.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/widgets.h"
#include "ui/results/details_page.h"
#include "ui/results/linearity_page.h"
#include "ui/results/models_page.h"
#include "ui/results/steps_page.h"
#include "ui/results/test_page.h"
#include "ui/shell/agents_page.h"
#include "ui/shell/demo_card.h"
#include "ui/shell/export_menu.h"
#include "ui/shell/importer.h"
#include "ui/shell/launcher.h"
#include "ui/shell/plan_files.h"
#include "ui/shell/run_status.h"
#include "ui/shell/runs_panel.h"
#include "ui/shell/top_bar.h"
#include "ui/state/autosave.h"
#include "ui/state/workspace.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QTabBar>
#include <QTabWidget>

namespace kneepoint {
namespace {

constexpr int title_bar_height = 36;

} // namespace

MainWindow::MainWindow()
    : workspace_(std::make_unique<Workspace>()), demo_(new DemoCard),
      files_(new PlanFiles(*workspace_, this)), importer_(new Importer(*workspace_, this)),
      launcher_(new Launcher(*workspace_, *demo_, this)) {
    connect(workspace_.get(), &Workspace::changed, this, [this] {
        const Document& document = workspace_->document();
        // Qt replaces [*] with its "modified" mark, and [*][*] with a literal [*].
        setWindowTitle(document.name().simplified().replace("[*]", "[*][*]") + "[*] — Kneepoint");
        setWindowModified(document.has_unsaved_work());
        demo_->setEnabled(!workspace_->is_busy());
    });
    new_plan();
    lay_out();
    add_menus();
    setAcceptDrops(true);
    // A text field would take a dropped file's name as text.
    for (QWidget* child : findChildren<QWidget*>()) {
        child->setAcceptDrops(false);
    }
    const auto show_done = [this](const QString& message) { statusBar()->showMessage(message, 10'000); };
    connect(workspace_.get(), &Workspace::failed, this, &MainWindow::show_error);
    connect(files_, &PlanFiles::failed, this, &MainWindow::show_error);
    connect(importer_, &Importer::failed, this, &MainWindow::show_error);
    connect(top_bar_, &TopBar::curl_pasted, importer_, &Importer::take_curl);
    connect(launcher_, &Launcher::failed, this, &MainWindow::show_error);
    connect(launcher_, &Launcher::trial_starting, this, [this] { tabs_->setCurrentWidget(requests_page_); });
    connect(launcher_, &Launcher::run_starting, this, [this] {
        tabs_->setCurrentWidget(test_page_);
        test_page_->charts().set_range(std::nullopt);
        // Move the focus now, or a control that the run disables would pass it on to the URL field.
        top_bar_->focus_run();
    });
    connect(workspace_.get(), &Workspace::noted, this, show_done);
    connect(files_, &PlanFiles::done, this, show_done);

    resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(0, title_bar_height)));
    restoreGeometry(QSettings().value("window/geometry").toByteArray());
    new Autosave(*workspace_, centralWidget());
}

MainWindow::~MainWindow() {
    // A run ends before the demo server does, and no widget outlives the state that it shows.
    workspace_->finish();
    delete takeCentralWidget();
}

void MainWindow::lay_out() {
    test_page_ = new TestPage(*workspace_);
    requests_page_ = new RequestsPage(*workspace_);
    settings_page_ = new SettingsPage(*workspace_);
    auto* linearity_page = new LinearityPage(*workspace_);
    export_ = new ExportMenu(
        *workspace_, [this] { return shown_sheet(); }, this);
    top_bar_ = new TopBar(*workspace_, *export_);
    tabs_ = named(new QTabWidget, "pages", tr("Pages"));
    auto* compare_page = new ComparePage(*workspace_);
    const auto add_page = [this](QWidget* page, const QString& title, const QString& tip) {
        const int index = tabs_->addTab(page, title);
        tabs_->setTabToolTip(index, tr("%1 (Ctrl+%2)").arg(tip).arg(index + 1));
    };
    add_page(test_page_, tr("Test"), tr("Draw the load, and read the verdict"));
    add_page(requests_page_, tr("Requests"), tr("Steps, logins, checks and their responses"));
    add_page(settings_page_, tr("Settings"), tr("Variables, thresholds, connections and TLS"));
    add_page(new StepsPage(*workspace_), tr("Steps"), tr("Each step's figures, and why requests failed"));
    add_page(new DetailsPage(*workspace_), tr("Details"), tr("Latency in detail, and this machine's health"));
    add_page(new ModelsPage(*workspace_), tr("Models"),
             tr("What kind of server this is, and what if it changed"));
    add_page(linearity_page, tr("Linearity"), tr("Whether a light test can be scaled up"));
    add_page(compare_page, tr("Compare"), tr("Whether two measurements differ"));
    add_page(new AgentsPage(*workspace_), tr("Agents"), tr("Load from many machines"));
    tabs_->tabBar()->setAccessibleName(tabs_->accessibleName());
    QWidget* editor_link = test_page_->make_editor_link();
    auto* corner = new QWidget;
    corner->setLayout(column({editor_link, 8}, 0));
    tabs_->setCornerWidget(corner);
    connect(tabs_, &QTabWidget::currentChanged, editor_link,
            [editor_link](int index) { editor_link->setVisible(index == 0); });
    connect(&compare_page->bench(), &BenchPanel::start_asked, launcher_, &Launcher::benchmark);
    const auto rerun = [this](const QString& path, int times) {
        files_->after_keeping_work(
            [=, this] { workspace_->open(path, [=, this] { launcher_->run(times); }); });
    };
    connect(&compare_page->runs(), &CompareRunsPanel::repeat_asked, this, rerun);

    auto* runs = new RunsPanel(*workspace_);
    side_ = new QWidget;
    side_->setLayout(column({8, {runs, 1}, demo_}));
    side_->setFixedWidth(214);
    QBoxLayout* body = row({side_, {tabs_, 1}}, 10);
    body->setContentsMargins(8, 4, 12, 8);
    setCentralWidget(new QWidget);
    centralWidget()->setLayout(column({top_bar_, {body, 1}}, 0));
    setStatusBar(make_status_bar(*workspace_));
    top_bar_->focus_run();

    connect(&workspace_->document(), &Document::switch_blocked, this, &MainWindow::show_error);
    connect(top_bar_, &TopBar::run_asked, this, [this] { launcher_->run(1); });
    connect(top_bar_, &TopBar::try_asked, launcher_, &Launcher::try_once);
    connect(top_bar_, &TopBar::search_asked, launcher_, &Launcher::search);
    connect(linearity_page, &LinearityPage::test_asked, launcher_, &Launcher::test_linearity);
    for (const ChartGrid* charts : tabs_->findChildren<ChartGrid*>()) {
        connect(charts, &ChartGrid::menu_opening, export_, &ExportMenu::add_picture_actions);
    }
    connect(runs, &RunsPanel::open_asked, this, [this, runs](const QString& path) {
        runs->refresh();
        open(path);
    });
    connect(runs, &RunsPanel::rerun_asked, this, [rerun](const QString& path) { rerun(path, 1); });
    connect(
        workspace_.get(), &Workspace::warned, this,
        [this](const QString& message) { tell(this, tr("Keys with no effect"), message); },
        Qt::QueuedConnection);
    connect(demo_, &DemoCard::use_asked, this, [this] {
        Document& document = workspace_->document();
        document.edit(tr("Use the demo server"),
                      [&](Plan& plan) { document.chosen_in(plan).request().url = demo_->url(); });
    });
}

void MainWindow::new_plan() {
    Plan plan =
        make_plan({{Request{.url = demo_->url()}}}, RateLoad{Profile({{0, 0}, {20, 800}, {25, 800}})});
    plan.expected_rate = 300;
    workspace_->start_anew(plan, Document::untitled());
}

void MainWindow::open(const QString& path) {
    files_->after_keeping_work([this, path] { importer_->open(path); });
}

void MainWindow::end_unasked() {
    findChild<Autosave*>()->leave_for_next_start();
    workspace_->finish();
    QCoreApplication::exit();
}

void MainWindow::ask_to_open(const QString& title, const QString& filter) {
    files_->after_keeping_work([=, this] {
        if (const QString path = ask_file_to_open(this, title, filter); !path.isEmpty()) {
            importer_->open(path);
        }
    });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    event->setAccepted(urls.size() == 1 && urls.first().isLocalFile() && !workspace_->is_busy());
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Open it later, so that a dialog does not block the program that the file was dragged from.
    QMetaObject::invokeMethod(
        this, [this, path = event->mimeData()->urls().value(0).toLocalFile()] { open(path); },
        Qt::QueuedConnection);
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

Sheet MainWindow::shown_sheet() const {
    const auto* page = dynamic_cast<const ChartPage*>(tabs_->currentWidget());
    return (page != nullptr ? page : test_page_)->sheet();
}

void MainWindow::show_error(const Error& error) {
    workspace_->document().choose(error.node);
    if (requests_page_->show_fault(error)) {
        tabs_->setCurrentWidget(requests_page_);
    } else if (settings_page_->show_fault(error)) {
        tabs_->setCurrentWidget(settings_page_);
    } else if (!top_bar_->show_fault(error)) {
        tell(this, "Kneepoint", error.message);
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    QSettings().setValue("window/geometry", saveGeometry());
    event->setAccepted(may_close_);
    if (may_close_ ||
        (workspace_->is_busy() && !confirm(this, tr("Stop the run and quit?"),
                                           tr("Its results so far are kept."), tr("Stop and quit")))) {
        return;
    }
    workspace_->stop();
    files_->after_keeping_work([this] {
        may_close_ = true;
        QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    });
}

} // namespace kneepoint
