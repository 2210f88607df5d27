#include "ui/state/autosave.h"

#include "core/base/files.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/store/private_files.h"
#include "ui/state/workspace.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace kneepoint {
namespace {

/// Empty if there is no such folder, and none can be made.
QString unsaved_folder() {
    const QString folder = data_folder("unsaved");
    return make_private_folder(folder) ? folder : QString();
}

/// A plan's file holds no ids, so nodes are kept by their places in this list. The first is no node.
std::vector<NodeId> nodes_in_order(const Plan& plan) {
    std::vector ids{NodeId::None};
    visit_nodes(plan, [&](const Node& node) { ids.push_back(node.id); });
    return ids;
}

} // namespace

Autosave::Autosave(Workspace& workspace, QObject* parent)
    : QObject(parent), workspace_(workspace), folder_(unsaved_folder()),
      path_(folder_ + '/' + QUuid::createUuid().toString(QUuid::Id128) + ".json"), lock_(path_ + ".lock") {
    if (folder_.isEmpty()) {
        emit workspace_.noted(tr(
            "Unsaved work cannot be brought back after a crash, since your data folder cannot be written."));
        return;
    }
    lock_.tryLock();
    QFile::setPermissions(path_ + ".lock", QFile::ReadOwner | QFile::WriteOwner);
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

    restore();
}

Autosave::~Autosave() {
    if (!is_left_) {
        disk_thread().start([path = path_] { QFile::remove(path); });
    }
    disk_thread().waitForDone();
}

void Autosave::leave_for_next_start() {
    if (!folder_.isEmpty()) {
        keep();
    }
    is_left_ = true;
}

void Autosave::restore() {
    for (const QFileInfo& file : QDir(folder_).entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        QLockFile lock(file.filePath() + ".lock");
        // Only a lock whose process is gone is stale, however old.
        lock.setStaleLockTime(0);
        if (!lock.tryLock()) {
            continue;
        }
        const auto copy = QJsonDocument::fromJson(
            read_file_bytes(file.filePath(), 2 * limits::plan_bytes).value_or(QByteArray()));
        const Result<Plan> plan = copy.isObject() ? plan_from_json(copy["plan"].toString(), QDir::root())
                                                  : bad_input(tr("It is not a whole JSON file."));
        if (!plan) {
            set_aside(file.filePath(), plan.error().message);
        } else if (QFile::rename(file.filePath(), path_)) {
            Document& document = workspace_.document();
            workspace_.start_anew(document.plan(), copy["name"].toString(), copy["path"].toString());
            document.is_received = true;
            const std::vector<NodeId> nodes = nodes_in_order(*plan);
            const auto node_at = [&](const QJsonValue& place) {
                return std::cmp_less(place.toInt(), nodes.size()) ? nodes[std::max(0, place.toInt())]
                                                                  : NodeId::None;
            };
            Document::Content content{*plan};
            for (const QJsonArray drafts = copy["drafts"].toArray(); const QJsonValue draft : drafts) {
                content.drafts[{node_at(draft["node"]), draft["key"].toString()}] = {
                    draft["typed"].toString(), draft["message"].toString()};
            }
            kept_ = content;
            document.recover(std::move(content));
            document.choose(node_at(copy["chosen"]));
            emit workspace_.noted(
                tr("Kneepoint did not end normally, and has brought back your unsaved plan."));
            return;
        }
    }
}

void Autosave::set_aside(const QString& path, const QString& reason) {
    // Under another ending it is neither read nor reported again.
    const QString kept = QFile::rename(path, path + ".unreadable") ? path + ".unreadable" : path;
    const Error error{Error::Kind::BadInput,
                      tr("Kneepoint did not end normally, and cannot read the unsaved plan that it left. %1\n"
                         "The file is kept as %2")
                          .arg(reason, kept)};
    // The window is not shown yet.
    QMetaObject::invokeMethod(
        this, [this, error] { emit workspace_.failed(error); }, Qt::QueuedConnection);
}

void Autosave::keep() {
    const Document& document = workspace_.document();
    // Keep even a plan that was run, since the run stores it without its secrets.
    const auto wanted = document.is_modified() ? std::optional(*document.content()) : std::nullopt;
    if (std::exchange(kept_, wanted) == wanted) {
        return;
    }
    if (!wanted) {
        disk_thread().start([path = path_] { QFile::remove(path); });
        return;
    }
    const auto place_of = [nodes = nodes_in_order(wanted->plan)](NodeId node) {
        return static_cast<int>(std::ranges::find(nodes, node) - nodes.begin());
    };
    QJsonArray drafts;
    for (const auto& [field, draft] : wanted->drafts) {
        drafts << QJsonObject{{"node", place_of(field.node)},
                              {"key", field.key},
                              {"typed", draft.typed},
                              {"message", draft.message}};
    }
    const QJsonObject copy{{"name", document.name()},
                           {"path", document.path()},
                           {"chosen", place_of(document.chosen_id())},
                           {"drafts", drafts}};
    on_disk_thread(
        this,
        [path = path_, plan = wanted->plan, copy] {
            QJsonObject whole = copy;
            whole["plan"] = QString(plan_to_json(plan, QDir::root()));
            return write_private_file(path, QJsonDocument(whole).toJson());
        },
        [this](const Result<>& written) {
            if (!written) {
                emit workspace_.noted(written.error().message);
            }
        });
}

} // namespace kneepoint
