#include "ui/shell/importer.h"

#include "core/import/file_kind.h"
#include "core/plan/reach.h"
#include "core/plan/tree_edits.h"
#include "core/store/history.h"
#include "ui/kit/widgets.h"
#include "ui/shell/import_dialogs.h"
#include "ui/shell/recent_files.h"
#include "ui/state/workspace.h"

#include <QProgressBar>
#include <QProgressDialog>

namespace kneepoint {

Importer::Importer(Workspace& workspace, QWidget* window)
    : QObject(window), workspace_(workspace), window_(window) {}

void Importer::open(const QString& path) {
    workspace_.note_input(path);
    on_disk_thread(
        this, [path] { return kind_of_file(path); },
        [this, path](FileKind kind) {
            if (kind == FileKind::OtherPlan) {
                read_plan(path, std::nullopt);
            } else if (kind == FileKind::JmeterResults) {
                read_results(path);
            } else if (workspace_.history().index_of(path).isValid()) {
                workspace_.open(path);
            } else {
                workspace_.open(path, [path] { RecentFiles::remember(path); });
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
            } else if (!workspace_.is_busy()) {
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
                    workspace_.open(entry->path);
                } else if (!cancelled) {
                    emit failed(entry.error());
                }
            };
        });
}

void Importer::take_curl(const QString& command) {
    const auto imported = import_curl(command, QDir::current());
    if (!imported) {
        emit failed(imported.error());
        return;
    }
    Document& document = workspace_.document();
    const Reach reach = reach_of(imported->plan);
    document.is_received =
        document.is_received || !reach.files.isEmpty() || !reach.environment_names.isEmpty();
    document.edit(tr("Paste a curl command"), [&](Plan& plan) {
        const Plan& from = imported->plan;
        NodeId last = NodeId::None;
        for (const Node* pasted : load_requests(from)) {
            Request request = pasted->request();
            request.follow_redirects = from.follow_redirects ? true : request.follow_redirects;
            if (last == NodeId::None) {
                // Keep the parts of the step that a curl command cannot express.
                Request& old = document.chosen_in(plan).request();
                std::tie(request.think, request.extract, request.expect, request.timeout_s, request.retry,
                         request.resources) =
                    std::tie(old.think, old.extract, old.expect, old.timeout_s, old.retry, old.resources);
                old = request;
                last = document.chosen_id();
            } else {
                last = insert_after(plan, last, {request});
            }
        }
        plan.tls = from.tls == TlsOptions() ? plan.tls : from.tls;
        plan.http = std::max(plan.http, from.http);
        plan.proxy = from.proxy.isEmpty() ? plan.proxy : from.proxy;
        plan.resolve.insert(from.resolve.begin(), from.resolve.end());
    });
    show_import_notes(window_, *imported);
}

} // namespace kneepoint
