#include "ui/state/autosave.h"

#include "core/base/files.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "ui/state/workspace.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>
#include <QUuid>

namespace kneepoint {
namespace {

/// Readable only by its owner, since a plan may hold a password.
QDir private_folder() {
    const QString path =
        QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/kneepoint/unsaved";
    QDir().mkpath(path);
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path;
}

} // namespace

Autosave::Autosave(Workspace& workspace, QObject* parent)
    : QObject(parent), workspace_(workspace),
      path_(private_folder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json")),
      lock_(path_ + ".lock") {
    lock_.tryLock();
    timer_.setSingleShot(true);
    timer_.setInterval(500);
    timer_.callOnTimeout(this, &Autosave::keep);
    // A change does not restart the timer, or continuous typing would never be saved.
    const auto keep_soon = [this] {
        if (!timer_.isActive()) {
            timer_.start();
        }
    };
    connect(&workspace_, &Workspace::changed, this, keep_soon);
    connect(&workspace_.document(), &Document::input_refused, this, keep_soon);
    restore();
}

Autosave::~Autosave() {
    disk_thread().start([path = path_] { QFile::remove(path); });
    disk_thread().waitForDone();
}

void Autosave::restore() {
    for (const QFileInfo& file : private_folder().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        QLockFile lock(file.filePath() + ".lock");
        // Only a lock whose process is gone is stale, however old.
        lock.setStaleLockTime(0);
        const auto copy = QJsonDocument::fromJson(
            read_file_bytes(file.filePath(), 2 * limits::plan_bytes).value_or(QByteArray()));
        const auto plan = plan_from_json(copy["plan"].toString(), QDir::root());
        if (plan && lock.tryLock() && QFile::rename(file.filePath(), path_)) {
            Document& document = workspace_.document();
            workspace_.start_anew(document.plan(), copy["name"].toString(), copy["path"].toString());
            document.is_received = true;
            document.edit(tr("Recover unsaved work"), [&](Plan& edited) { edited = *plan; });
            if (const std::vector<const Node*> steps = all_requests(*plan);
                std::cmp_less(copy["request"].toInt(), steps.size())) {
                document.choose(steps[std::max(0, copy["request"].toInt())]->id);
            }
            for (const QStringList fields = copy["typed"].toObject().keys(); const QString& field : fields) {
                emit document.input_recovered(field, copy["typed"][field].toString());
            }
            kept_ = {*plan, document.input_faults};
            emit workspace_.noted(
                tr("Kneepoint did not end normally, and has brought back your unsaved plan."));
            return;
        }
    }
}

void Autosave::keep() {
    const Document& document = workspace_.document();
    // Keep even a plan that was run, since the run stores it without its secrets.
    const auto wanted = document.is_modified() || !document.input_faults.empty()
                            ? std::optional(Work{document.plan(), document.input_faults})
                            : std::nullopt;
    if (std::exchange(kept_, wanted) == wanted) {
        return;
    }
    if (!wanted) {
        disk_thread().start([path = path_] { QFile::remove(path); });
        return;
    }
    QJsonObject typed;
    for (const auto& [field, fault] : document.input_faults) {
        typed[field] = fault.typed;
    }
    // A plan's file holds no ids, so the chosen step is kept by its place.
    const std::vector<const Node*> steps = all_requests(document.plan());
    const QJsonObject copy{
        {"name", document.name()},
        {"path", document.path()},
        {"request",
         static_cast<int>(std::ranges::find(steps, document.chosen_id(), &Node::id) - steps.begin())},
        {"typed", typed}};
    on_disk_thread(
        this,
        [path = path_, plan = document.plan(), copy] {
            QJsonObject whole = copy;
            whole["plan"] = QString(plan_to_json(plan, QDir::root()));
            return write_file(path, QJsonDocument(whole).toJson());
        },
        [this](const Result<>& written) {
            if (!written) {
                emit workspace_.noted(written.error().message);
            }
        });
}

} // namespace kneepoint
