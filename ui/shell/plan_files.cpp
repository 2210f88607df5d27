#include "ui/shell/plan_files.h"

#include "core/plan/plan_file.h"
#include "core/run/output_paths.h"
#include "ui/kit/file_dialogs.h"
#include "ui/shell/met_plans.h"
#include "ui/shell/recent_files.h"
#include "ui/state/workspace.h"

#include <QAbstractButton>
#include <QMessageBox>

namespace kneepoint {

PlanFiles::PlanFiles(Workspace& workspace, QWidget* window)
    : QObject(window), workspace_(workspace), window_(window) {}

void PlanFiles::save(const std::function<void()>& then) {
    const QString& path = workspace_.document().path();
    path.isEmpty() ? save_as(then) : write(path, then);
}

void PlanFiles::save_as(const std::function<void()>& then) {
    const QString path = ask_file_to_save(window_, tr("Save plan"),
                                          QFileInfo(workspace_.document().name()).completeBaseName(), "json");
    if (!path.isEmpty()) {
        write(path, then);
    }
}

void PlanFiles::write(const QString& path, const std::function<void()>& then) {
    Document& document = workspace_.document();
    if (const Result<> typed = document.check_drafts(); !typed) {
        emit failed(typed.error());
        emit failed({Error::Kind::BadInput, tr("The plan was not saved. %1").arg(typed.error().message)});
        return;
    }
    on_disk_thread(
        this,
        [plan = document.plan(), path] {
            return check_outputs(files_read_by(plan), {path}).and_then([&] { return save_plan(plan, path); });
        },
        [this, &document, plan = document.plan(), path, then](const Result<>& saved) {
            if (!saved) {
                emit failed(saved.error());
                return;
            }
            document.mark_saved(plan, path);
            if (!document.is_received) {
                remember_as_met(plan, path);
            }
            RecentFiles::remember(path);
            emit done(tr("Saved %1").arg(path));
            if (then) {
                then();
            }
        });
}

void PlanFiles::after_keeping_work(const std::function<void()>& then) {
    if (!workspace_.document().has_unsaved_work()) {
        then();
        return;
    }
    QMessageBox question(QMessageBox::Question, "Kneepoint",
                         tr("Save the changes to \"%1\"?").arg(workspace_.document().name()),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
    question.setTextFormat(Qt::PlainText);
    question.button(QMessageBox::Discard)->setText(tr("&Discard"));
    const int choice = question.exec();
    if (choice == QMessageBox::Save) {
        save(then);
    } else if (choice == QMessageBox::Discard) {
        then();
    }
}

} // namespace kneepoint
