#include "ui/shell/importer.h"

#include "core/import/file_kind.h"
#include "core/plan/limits.h"
#include "core/plan/reach.h"
#include "core/plan/tree_edits.h"
#include "core/store/history.h"
#include "ui/kit/widgets.h"
#include "ui/shell/import_dialogs.h"
#include "ui/shell/plan_files.h"
#include "ui/shell/recent_files.h"
#include "ui/state/workspace.h"

#include <QProgressBar>
#include <QProgressDialog>

namespace kneepoint {

Importer::Importer(Workspace& workspace, PlanFiles& files, QWidget* window)
    : QObject(window), workspace_(workspace), files_(files), window_(window) {}

void Importer::open(const QString& path) {
    workspace_.note_input(path);
    on_disk_thread(
        this, [path] { return kind_of_file(path); },
        [this, path](FileKind kind) {
            const auto remember = [this, path] {
                if (!workspace_.history().index_of(path).isValid()) {
                    RecentFiles::remember(path);
                }
            };
            if (kind == FileKind::Run) {
                workspace_.open_run(path, remember);
            } else if (kind == FileKind::JmeterResults) {
                read_results(path);
            } else {
                files_.after_keeping_work([=, this] {
                    kind == FileKind::Plan ? workspace_.open_plan(path, remember)
                                           : read_plan(path, std::nullopt);
                });
            }
        });
}

void Importer::read_plan(const QString& path, const std::optional<ImportOptions>& options) {
    on_disk_thread(
        this, [=] { return import_plan(path, options.value_or(ImportOptions())); },
        [=, this](const Result<ImportedPlan>& imported) {
            if (!imported) {
                emit failed(imported.error());
            } else if (!options && !imported->hosts.empty()) {
                if (const auto chosen = ask_har_options(window_, imported->hosts)) {
                    read_plan(path, chosen);
                }
            } else {
                workspace_.start_anew(imported->plan, QFileInfo(path).fileName());
                workspace_.document().is_received = true;
                RecentFiles::remember(path);
                show_import_notes(window_, *imported);
            }
        });
}

void Importer::read_results(const QString& path) {
    const auto options = reading_.is_busy() ? std::nullopt : ask_jtl_options(window_);
    if (!options) {
        return;
    }
    auto* progress = new QProgressDialog(window_);
    progress->setWindowTitle(tr("Import JMeter results"));
    progress->setLabel(make_label(tr("Reading %1…").arg(QFileInfo(path).fileName())));
    progress->setMinimumWidth(380);
    progress->findChild<QProgressBar*>()->setTextVisible(false);
    progress->setAutoClose(false);
    progress->setAutoReset(false);
    progress->open();
    connect(progress, &QProgressDialog::canceled, &reading_, &Job::stop);
    reading_.start(
        [=, this, stored = *options, folder = workspace_.history().folder()](const StopFlag& stop) mutable {
            stored.store_path = new_run_path(folder);
            const auto show_progress = [&](double fraction) {
                reading_.post([=] { progress->setValue(static_cast<int>(100 * fraction)); });
            };
            const auto entry = prepare_history(folder)
                                   .and_then([&] { return import_jtl(path, stored, stop, show_progress); })
                                   .and_then([&](const Run&) { return read_run_entry(stored.store_path); });
            return [=, this, cancelled = stop.load()] {
                progress->deleteLater();
                if (entry) {
                    RecentFiles::remember(path);
                    workspace_.history().show(*entry);
                    workspace_.open_run(entry->path);
                } else if (!cancelled) {
                    emit failed(entry.error());
                }
            };
        });
}

void Importer::replace_by_curl(const QString& command, NodeId step) {
    take_curl(command, place_after(workspace_.document().plan(), step), step);
}

void Importer::insert_curl(const QString& command, TreePlace place) {
    take_curl(command, place, NodeId::None);
}

void Importer::take_curl(const QString& command, TreePlace place, NodeId replaced) {
    const auto imported = import_curl(command, QDir::current());
    if (!imported) {
        emit failed(imported.error());
        return;
    }
    Document& document = workspace_.document();
    if (std::ssize(all_requests(document.plan())) + std::ssize(all_requests(imported->plan)) >
        limits::requests) {
        emit failed({Error::Kind::BadInput, tr("A plan may have %1 requests.").arg(limits::requests)});
        return;
    }
    const Reach reach = reach_of(imported->plan);
    document.is_received =
        document.is_received || !reach.files.isEmpty() || !reach.environment_names.isEmpty();
    document.edit(
        tr("Paste a curl command"),
        [&](Plan& plan) {
            const Plan& from = imported->plan;
            std::vector<Node> added;
            for (const Node* pasted : load_requests(from)) {
                Request request = pasted->request();
                request.follow_redirects = from.follow_redirects ? true : request.follow_redirects;
                if (replaced != NodeId::None && pasted == load_requests(from).front()) {
                    // Keep the parts of the step that a curl command cannot express.
                    Request& old = find_node(plan, replaced)->request();
                    std::tie(request.think, request.extract, request.expect, request.timeout_s, request.retry,
                             request.resources) =
                        std::tie(old.think, old.extract, old.expect, old.timeout_s, old.retry, old.resources);
                    old = request;

                } else {
                    added.push_back({request});
                }
            }
            insert_steps(plan, place, added);
            plan.tls = from.tls == TlsOptions() ? plan.tls : from.tls;
            plan.http = std::max(plan.http, from.http);
            plan.proxy = from.proxy.isEmpty() ? plan.proxy : from.proxy;
            plan.resolve.insert(from.resolve.begin(), from.resolve.end());
        },
        replaced);
    show_import_notes(window_, *imported);
}

} // namespace kneepoint
