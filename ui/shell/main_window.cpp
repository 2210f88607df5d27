#include "ui/shell/main_window.h"

#include "ui/charts/chart_grid.h"
#include "ui/compare/bench_panel.h"
#include "ui/compare/compare_page.h"
#include "ui/compare/runs_panel.h"
#include "ui/journey/first_request.h"
#include "ui/journey/plan_form.h"
#include "ui/journey/plan_pages.h"
#include "ui/journey/request_editor.h"
#include "ui/journey/requests_page.h"
#include "ui/journey/response_pane.h"
#include "ui/journey/step_tree.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/widgets.h"
#include "ui/profile/load_page.h"
#include "ui/results/linearity_page.h"
#include "ui/results/recovery_page.h"
#include "ui/shell/demo_card.h"
#include "ui/shell/export_menu.h"
#include "ui/shell/importer.h"
#include "ui/shell/launcher.h"
#include "ui/shell/plan_files.h"
#include "ui/shell/results_place.h"
#include "ui/shell/run_status.h"
#include "ui/shell/runs_panel.h"
#include "ui/shell/servers_page.h"
#include "ui/shell/top_bar.h"
#include "ui/state/autosave.h"
#include "ui/state/workspace.h"

#include <QCloseEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>
#include <QTabWidget>

namespace kneepoint {
namespace {

constexpr int title_bar_height = 36;

} // namespace

MainWindow::MainWindow()
    : workspace_(std::make_unique<Workspace>()), demo_(new DemoCard),
      files_(new PlanFiles(*workspace_, this)), importer_(new Importer(*workspace_, *files_, this)),
      launcher_(new Launcher(*workspace_, *demo_, this)) {
    connect(workspace_.get(), &Workspace::changed, this, [this] {
        const Document& document = workspace_->document();
        // Qt replaces [*] with its "modified" mark, and [*][*] with a literal [*].
        setWindowTitle(document.name().simplified().replace("[*]", "[*][*]") + "[*] — Kneepoint");
        setWindowModified(document.has_unsaved_work());
    });
    lay_out();
    new_plan();
    add_menus();
    setAcceptDrops(true);
    // A text field would take a dropped file's name as text.
    for (QWidget* child : findChildren<QWidget*>()) {
        if (child->inherits("QLineEdit") || child->inherits("QPlainTextEdit")) {
            child->setAcceptDrops(false);
        }
    }
    const auto show_done = [this](const QString& message) { statusBar()->showMessage(message, 10'000); };
    connect(workspace_.get(), &Workspace::failed, this, &MainWindow::show_error);
    connect(files_, &PlanFiles::failed, this, &MainWindow::show_error);
    connect(importer_, &Importer::failed, this, &MainWindow::show_error);

    connect(launcher_, &Launcher::failed, this, &MainWindow::show_error);
    connect(launcher_, &Launcher::trial_starting, this, [this] { turn_to(*requests_page_); });
    connect(launcher_, &Launcher::run_starting, this, [this] {
        turn_to(*results_->pages().widget(0));
        // Move the focus now, or a control that the run disables would pass it on.
        top_bar_->focus_run();
    });
    connect(workspace_.get(), &Workspace::plan_opened, this, [this] { turn_to(*design_); });
    connect(workspace_.get(), &Workspace::run_opened, this, [this] { turn_to(*results_); });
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
    export_ = new ExportMenu(
        *workspace_, [this] { return shown_content(); }, this);
    experiments_ = named(new QMenu(this), "experiments_menu", tr("Experiments"));
    top_bar_ = new TopBar(*workspace_, *export_, *experiments_);
    lay_out_design();
    results_ = new ResultsPlace(*workspace_);
    compare_ = new ComparePage(*workspace_);

    places_ = new QStackedWidget;
    for (const auto& [place, title, tip] :
         {std::tuple<QWidget*, QString, QString>(design_, tr("Design"),
                                                 tr("What to send, and how much of it")),
          {results_, tr("Results"), tr("What happened in a run")},
          {compare_, tr("Compare"), tr("Whether two measurements differ")}}) {
        const int index = places_->addWidget(place);
        top_bar_->places().addTab(title);
        top_bar_->places().setTabToolTip(index, tr("%1 (Ctrl+%2)").arg(tip).arg(index + 1));
        pages_by_place().at(index)->tabBar()->setAccessibleName(tr("Pages of %1").arg(title));
    }
    connect(&top_bar_->places(), &QTabBar::currentChanged, places_, &QStackedWidget::setCurrentIndex);
    connect(places_, &QStackedWidget::currentChanged, &top_bar_->places(), &QTabBar::setCurrentIndex);
    QBoxLayout* body = row({places_});
    body->setContentsMargins(10, 2, 10, 6);
    setCentralWidget(make_holder(column({top_bar_, {body, 1}}, 0)));
    setStatusBar(make_status_bar(*workspace_));
    top_bar_->focus_run();

    connect(top_bar_, &TopBar::run_asked, launcher_, &Launcher::run);
    connect(top_bar_, &TopBar::try_asked, this, [this] { launcher_->try_once(NodeId::None); });
    connect(
        workspace_.get(), &Workspace::warned, this,
        [this](const QString& message) { tell(this, tr("Keys with no effect"), message); },
        Qt::QueuedConnection);
    connect_results();
}

void MainWindow::lay_out_design() {
    auto* first_request = new FirstRequest(*workspace_);
    load_page_ = new LoadPage(*workspace_, first_request);
    requests_page_ = new RequestsPage(*workspace_);
    design_ = new QTabWidget;
    design_->addTab(load_page_, tr("Load"));
    design_->addTab(requests_page_, tr("Requests"));
    design_->addTab(make_data_page(*workspace_), tr("Data"));
    design_->addTab(make_goals_page(*workspace_), tr("Goals"));
    design_->addTab(new ServersPage(*workspace_, demo_), tr("Servers"));
    design_->addTab(make_settings_page(*workspace_), tr("Settings"));

    connect(first_request, &FirstRequest::steps_asked, this, [this] { requests_page_->tree().go_to(); });
    connect(first_request, &FirstRequest::curl_pasted, importer_, &Importer::replace_by_curl);
    connect(&requests_page_->request(), &RequestEditor::curl_pasted, importer_, &Importer::replace_by_curl);
    connect(&requests_page_->request(), &RequestEditor::send_asked, this, &MainWindow::send_chosen);
    connect(&requests_page_->tree(), &StepTree::curl_pasted, importer_, &Importer::insert_curl);
    connect(&requests_page_->tree(), &StepTree::import_asked, this, &MainWindow::ask_to_import);
    connect(&requests_page_->tree(), &StepTree::recording_asked, importer_, &Importer::record);
    connect(demo_, &DemoCard::use_asked, this, [this] {
        Document& document = workspace_->document();
        document.edit(tr("Use the demo server"), [&](Plan& plan) {
            (document.chosen().is_request() ? document.chosen_in(plan) : *load_requests(plan).front())
                .request()
                .url = demo_->url();
        });
        turn_to(*load_page_);
    });
}

void MainWindow::connect_results() {
    const auto rerun = [this](const QString& path, int times) {
        workspace_->open_run(path, [=, this] { launcher_->rerun(times); });
    };
    connect(&results_->runs(), &RunsPanel::open_asked, this, [this](const QString& path) {
        results_->runs().refresh();
        workspace_->open_run(path);
    });
    connect(&results_->runs(), &RunsPanel::rerun_asked, this,
            [rerun](const QString& path) { rerun(path, 1); });
    connect(results_, &ResultsPlace::restore_asked, this,
            [this] { files_->after_keeping_work([this] { workspace_->restore_plan(); }); });
    connect(&results_->linearity(), &LinearityPage::test_asked, launcher_, &Launcher::test_linearity);
    connect(&results_->recovery(), &RecoveryPage::test_asked, launcher_, &Launcher::test_recovery);
    connect(&compare_->runs(), &CompareRunsPanel::repeat_asked, this, rerun);
    connect(&compare_->bench(), &BenchPanel::start_asked, launcher_, &Launcher::benchmark);
    for (const ChartGrid* charts : places_->findChildren<ChartGrid*>()) {
        connect(charts, &ChartGrid::menu_opening, export_, &ExportMenu::add_picture_actions);
    }
}

std::array<QTabWidget*, 3> MainWindow::pages_by_place() const {
    return {design_, &results_->pages(), compare_};
}

void MainWindow::send_chosen() {
    if (const Document& document = workspace_->document();
        requests_page_->isVisible() && document.chosen().is_request()) {
        launcher_->try_once(document.chosen_id());
    }
}

void MainWindow::focus_url() {
    QLineEdit* url = load_page_->findChild<QLineEdit*>("url");
    if (!url->isVisible()) {
        Document& document = workspace_->document();
        document.choose(document.chosen().is_request() ? document.chosen_id()
                                                       : load_requests(document.plan()).front()->id);
        url = requests_page_->findChild<QLineEdit*>("url");
    }
    reveal(*url);
    url->selectAll();
}

void MainWindow::new_plan() {
    workspace_->start_anew(
        make_plan({{Request{.url = demo_->url()}}}, RateLoad{Profile({{0, 0}, {20, 800}, {25, 800}})}),
        Document::untitled());
}

void MainWindow::open(const QString& path) {
    importer_->open({path});
}

void MainWindow::end_unasked() {
    findChild<Autosave*>()->leave_for_next_start();
    workspace_->finish();
    QCoreApplication::exit();
}

void MainWindow::ask_to_open() {
    if (const QString path =
            ask_file_to_open(this, tr("Open"), tr("Plans and runs (*.json *.kneepoint);;All files (*)"));
        !path.isEmpty()) {
        open(path);
    }
}

void MainWindow::ask_to_import() {
    // Rotated logs have any ending, so there is no filter.
    importer_->open(ask_files_to_open(this, tr("Import HAR, OpenAPI, Postman, JMeter, curl or access logs")));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    event->setAccepted(!urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile) &&
                       !workspace_->is_busy());
}

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList paths;
    std::ranges::transform(event->mimeData()->urls(), std::back_inserter(paths), &QUrl::toLocalFile);
    // Open them later, so that a dialog does not block the program that they were dragged from.
    QMetaObject::invokeMethod(
        this, [this, paths] { importer_->open(paths); }, Qt::QueuedConnection);
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

PageContent MainWindow::shown_content() const {
    if (places_->currentWidget() == compare_) {
        const Findings findings = compare_->findings();
        return {PageContent::Subject::Comparison, findings.sheet, findings.tables};
    }
    return places_->currentWidget() == design_
               ? PageContent{PageContent::Subject::Prediction, load_page_->sheet()}
               : PageContent{PageContent::Subject::Run,
                             static_cast<const ChartPage*>(results_->pages().currentWidget())->sheet()};
}

void MainWindow::show_error(const Error& error) {
    const FieldId field = workspace_->document().refuse(error);
    QWidget* found = nullptr;
    for (const PlanForm* form :
         error.field.isEmpty() ? QList<PlanForm*>() : design_->findChildren<PlanForm*>()) {
        QWidget* widget = form->widget_for(field);
        found = widget != nullptr && (found == nullptr || widget->isVisible()) ? widget : found;
    }
    if (found != nullptr) {
        reveal(*found);
    }
    // A field that is hidden within its form cannot show the message.
    if (found == nullptr || !found->isVisible()) {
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
