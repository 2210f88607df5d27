#include "ui/window/main_window.h"

#include "ui/charts/chart_grid.h"
#include "ui/compare/bench_panel.h"
#include "ui/compare/compare_page.h"
#include "ui/compare/runs_panel.h"
#include "ui/pages/agents_page.h"
#include "ui/pages/details_page.h"
#include "ui/pages/linearity_page.h"
#include "ui/pages/models_page.h"
#include "ui/pages/requests_page.h"
#include "ui/pages/settings_page.h"
#include "ui/pages/steps_page.h"
#include "ui/pages/test_page.h"
#include "ui/state/autosave.h"
#include "ui/state/workspace.h"
#include "ui/widgets.h"
#include "ui/window/demo_card.h"
#include "ui/window/export_menu.h"
#include "ui/window/file_dialogs.h"
#include "ui/window/importer.h"
#include "ui/window/plan_files.h"
#include "ui/window/preflight.h"
#include "ui/window/run_status.h"
#include "ui/window/runs_panel.h"
#include "ui/window/search_dialog.h"
#include "ui/window/top_bar.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QTabWidget>

namespace kneepoint {
namespace {

constexpr int title_bar_height = 36;

} // namespace

MainWindow::MainWindow()
    : workspace_(std::make_unique<Workspace>()), demo_(new DemoCard),
      files_(new PlanFiles(*workspace_, this)), importer_(new Importer(*workspace_, this)) {
    connect(workspace_.get(), &Workspace::changed, this, [this] {
        const Document& document = workspace_->document();
        // Qt takes [*] for the place of its mark, and [*][*] for the text.
        setWindowTitle(document.name().simplified().replace("[*]", "[*][*]") + "[*] — Kneepoint");
        setWindowModified(document.has_unkept_work());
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
    const auto show_done = [this](const QString& message) { statusBar()->showMessage(message, 5000); };
    connect(workspace_.get(), &Workspace::failed, this, &MainWindow::show_error);
    connect(files_, &PlanFiles::failed, this, &MainWindow::show_error);
    connect(importer_, &Importer::failed, this, &MainWindow::show_error);
    connect(top_bar_, &TopBar::curl_pasted, importer_, &Importer::take_curl);
    connect(export_, &ExportMenu::failed, this, &MainWindow::show_error);
    connect(workspace_.get(), &Workspace::noted, this, show_done);
    connect(files_, &PlanFiles::done, this, show_done);
    connect(export_, &ExportMenu::done, this, show_done);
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
    tabs_->addTab(test_page_, tr("Test"));
    tabs_->addTab(requests_page_, tr("Requests"));
    tabs_->addTab(settings_page_, tr("Settings"));
    tabs_->addTab(new StepsPage(*workspace_), tr("Steps"));
    tabs_->addTab(new DetailsPage(*workspace_), tr("Details"));
    tabs_->addTab(new ModelsPage(*workspace_), tr("Models"));
    tabs_->addTab(linearity_page, tr("Linearity"));
    auto* compare_page = new ComparePage(*workspace_);
    tabs_->addTab(compare_page, tr("Compare"));
    tabs_->addTab(new AgentsPage(*workspace_), tr("Agents"));
    connect(&compare_page->bench(), &BenchPanel::start_asked, this, &MainWindow::benchmark);
    const auto rerun = [this](const QString& path, int times) {
        files_->after_keeping_work([=, this] { workspace_->open(path, [=, this] { run_times(times); }); });
    };
    connect(&compare_page->runs(), &CompareRunsPanel::repeat_asked, this, rerun);

    auto* runs = new RunsPanel(*workspace_);
    auto* side = new QWidget;
    side->setLayout(column({8, {runs, 1}, demo_}));
    side->setFixedWidth(214);
    QBoxLayout* body = row({side, {tabs_, 1}}, 10);
    body->setContentsMargins(8, 4, 12, 8);
    setCentralWidget(new QWidget);
    centralWidget()->setLayout(column({top_bar_, {body, 1}}, 0));
    setStatusBar(make_status_bar(*workspace_));
    top_bar_->findChild<QWidget*>("run")->setFocus();

    connect(top_bar_, &TopBar::run_asked, this, &MainWindow::run);
    connect(top_bar_, &TopBar::try_asked, this, &MainWindow::try_once);
    connect(top_bar_, &TopBar::search_asked, this, &MainWindow::search);
    connect(linearity_page, &LinearityPage::test_asked, this, &MainWindow::test_linearity);
    for (const ChartGrid* charts : tabs_->findChildren<ChartGrid*>()) {
        connect(charts, &ChartGrid::menu_asked, export_, &ExportMenu::pop_up_for);
    }
    connect(runs, &RunsPanel::open_asked, this, [this, runs](const QString& path) {
        runs->refresh();
        open(path);
    });
    connect(runs, &RunsPanel::rerun_asked, this, [rerun](const QString& path) { rerun(path, 1); });
    connect(demo_, &DemoCard::use_asked, this, [this] {
        Document& document = workspace_->document();
        document.edit(tr("Use the demo server"),
                      [&](Plan& plan) { request_at(plan, document.request_index()).url = demo_->url(); });
    });
}

void MainWindow::new_plan() {
    workspace_->start_anew({.requests = {{.url = demo_->url()}},
                            .profile = Profile({{0, 0}, {20, 800}, {25, 800}}),
                            .expected_rate = 300},
                           tr("Untitled"));
}

void MainWindow::open(const QString& path) {
    files_->after_keeping_work([this, path] { importer_->open(path); });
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
    // Afterwards, so that a question does not hold up the program that the file came from.
    QMetaObject::invokeMethod(
        this, [this, path = event->mimeData()->urls().value(0).toLocalFile()] { open(path); },
        Qt::QueuedConnection);
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

bool MainWindow::is_ready(Result<> (*check)(const Plan&)) {
    finish_typing();
    Document& document = workspace_->document();
    if (const SharedReport& run = workspace_->chosen_run();
        run && run->run.info.imported && run->run.plan.requests == document.plan().requests) {
        tell(this, "Kneepoint",
             tr("These are JMeter's results, which hold no requests to send. Import its plan, the JMX file, "
                "to run it."));
        return false;
    }
    if (const Result<> checked = document.check_input().and_then([&] { return check(document.plan()); });
        !checked) {
        show_error(checked.error());
        return false;
    }
    if (std::ranges::any_of(document.plan().requests,
                            [&](const Request& request) { return request.url.startsWith(demo_->url()); }) ||
        std::ranges::count(document.plan().variables, demo_->url().chopped(1),
                           &NamedTexts::value_type::second) > 0) {
        demo_->switch_on();
    }
    return gather_secrets(this, document.plan(), document.environment,
                          workspace_->uses_agents() ? workspace_->agents_variables : QStringList());
}

bool MainWindow::may_send(const QString& load) {
    const Document& document = workspace_->document();
    return may_load_hosts(this, document.plan(), document.environment, load);
}

void MainWindow::benchmark(const std::vector<Variant>& variants, const BenchOptions& options) {
    const QString load = tr("%1 concurrent users, as fast as the server answers").arg(options.users);
    for (const Variant& variant : variants) {
        if (const auto checked = check_settings(variant.plan); !checked) {
            show_error(checked.error());
            return;
        }
        if (workspace_->is_busy() ||
            !gather_secrets(this, variant.plan, workspace_->document().environment) ||
            !may_load_hosts(this, variant.plan, workspace_->document().environment, load)) {
            return;
        }
    }
    workspace_->start_benchmark(variants, options);
}

void MainWindow::run_times(int times) {
    const Plan& plan = workspace_->document().plan();
    if (!workspace_->is_busy() && is_ready(check_plan) && may_send(describe_load(plan)) &&
        may_run_commands(this, plan)) {
        tabs_->setCurrentWidget(test_page_);
        test_page_->charts().set_range(std::nullopt);
        workspace_->start_run(times);
    }
}

void MainWindow::search() {
    const auto options =
        !workspace_->is_busy() && is_ready(check_settings) ? ask_search_options(this) : std::nullopt;
    if (options && may_send(load_of_up_to(options->max_rate, options->max_rate * options->longest_s()))) {
        tabs_->setCurrentWidget(test_page_);
        test_page_->charts().set_range(std::nullopt);
        workspace_->start_search(*options);
    }
}

void MainWindow::test_linearity(const LinearityOptions& options) {
    if (!workspace_->is_busy() && is_ready(check_settings) &&
        may_send(load_of_up_to(options.rate, options.most_vus()))) {
        workspace_->start_linearity(options);
    }
}

Sheet MainWindow::shown_sheet() const {
    const auto* page = dynamic_cast<const ChartPage*>(tabs_->currentWidget());
    return (page != nullptr ? page : test_page_)->sheet();
}

void MainWindow::try_once() {
    if (!workspace_->is_trying() && is_ready(check_settings)) {
        tabs_->setCurrentWidget(requests_page_);
        workspace_->try_request();
    }
}

void MainWindow::show_error(const Error& error) {
    Document& document = workspace_->document();
    for (std::size_t i = 0; i < request_count(document.plan()); ++i) {
        if (error.field.startsWith(request_field(document.plan(), i, ""))) {
            document.choose_request(i);
        }
    }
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
    files_->after_keeping_work([this] {
        may_close_ = true;
        QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    });
}

} // namespace kneepoint
