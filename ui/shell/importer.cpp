#include "ui/shell/importer.h"

#include "core/import/file_kind.h"
#include "core/plan/limits.h"
#include "core/plan/reach.h"
#include "core/plan/tree_edits.h"
#include "core/run/output_paths.h"
#include "core/store/history.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/widgets.h"
#include "ui/shell/import_dialogs.h"
#include "ui/shell/import_preview.h"
#include "ui/shell/plan_files.h"
#include "ui/shell/recent_files.h"
#include "ui/shell/record_dialog.h"
#include "ui/state/workspace.h"

#include <QProgressBar>
#include <QProgressDialog>

namespace kneepoint {

Importer::Importer(Workspace& workspace, PlanFiles& files, QWidget* window)
    : QObject(window), workspace_(workspace), files_(files), window_(window) {}

void Importer::open(const QStringList& paths) {
    for (const QString& each : paths) {
        workspace_.note_input(each);
    }
    if (paths.size() > 1) {
        files_.after_keeping_work([=, this] { read_plan(paths); });
    }
    if (paths.size() != 1) {
        return;
    }
    const QString& path = paths.first();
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
                    kind == FileKind::Plan ? workspace_.open_plan(path, remember) : read_plan({path});
                });
            }
        });
}

void Importer::record() {
    files_.after_keeping_work([this] {
        const auto har = ask_to_record(window_);
        if (!har) {
            return;
        }
        const auto source = open_recording(*har);
        const auto first = source.and_then([](const ImportSource& plan_for) { return plan_for({}); });
        if (!first) {
            emit failed(first.error());
            return;
        }
        while (!take_plan(tr("visit"), *source, *first) &&
               !confirm(window_, tr("Discard the recording?"), {}, tr("Discard"))) {
        }
    });
}

QProgressDialog* Importer::make_progress(const QString& path) {
    auto* progress = new QProgressDialog(window_);
    progress->setWindowTitle(tr("Import"));
    progress->setLabel(make_label(tr("Reading %1…").arg(QFileInfo(path).fileName())));
    progress->setMinimumWidth(380);
    progress->findChild<QProgressBar*>()->setTextVisible(false);
    progress->setAutoClose(false);
    progress->setAutoReset(false);
    progress->setWindowModality(Qt::WindowModal);
    connect(progress, &QProgressDialog::canceled, &reading_, &Job::stop);
    return progress;
}

void Importer::read_plan(const QStringList& paths) {
    constexpr int unnoticed_ms = 400;
    if (reading_.is_busy()) {
        return;
    }
    QProgressDialog* progress = make_progress(paths.first());
    progress->setRange(0, 0);
    QTimer::singleShot(unnoticed_ms, progress, &QWidget::show);
    reading_.start([=, this](const StopFlag& stop) {
        const auto source = open_import(paths, {}, stop);
        const auto first = source.and_then([](const ImportSource& plan_for) { return plan_for({}); });
        return [=, this, cancelled = stop.load()] {
            delete progress;
            if (!first && !cancelled) {
                emit failed(first.error());
            } else if (!cancelled && take_plan(QFileInfo(paths.first()).fileName(), *source, *first)) {
                RecentFiles::remember(paths.first());
            }
        };
    });
}

bool Importer::take_plan(const QString& name, const ImportSource& source, const ImportedPlan& first) {
    const auto start_with = [&](const ImportedPlan& imported) {
        workspace_.start_anew(imported.plan, name);
        workspace_.document().is_received = true;
        return true;
    };
    if (first.kind != ImportedPlan::Kind::Script) {
        return preview_import(
            window_, name, source, first, [&](QWidget& dialog, const ImportedPlan& imported) {
                return imported.files.empty() ? start_with(imported) : save_and_open(dialog, name, imported);
            });
    }
    if (!first.refusal.isEmpty()) {
        emit failed({Error::Kind::BadInput, first.refusal});
        return false;
    }
    start_with(first);
    show_import_notes(window_, first);
    return true;
}

bool Importer::save_and_open(QWidget& dialog, const QString& name, const ImportedPlan& imported) {
    const QString path = ask_file_to_save(&dialog, tr("Save the plan, with its data files beside it"),
                                          QFileInfo(name).baseName() + "-plan", "json");
    if (path.isEmpty()) {
        return false;
    }
    const auto saved =
        check_outputs(workspace_.inputs(), {path}).and_then([&] { return save_imported(imported, path); });
    saved ? workspace_.open_plan(path, [path] { RecentFiles::remember(path); })
          : tell(&dialog, tr("Import"), saved.error().message);
    return saved.has_value();
}

void Importer::read_results(const QString& path) {
    const auto options = reading_.is_busy() ? std::nullopt : ask_jtl_options(window_);
    if (!options) {
        return;
    }
    QProgressDialog* progress = make_progress(path);
    progress->open();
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
