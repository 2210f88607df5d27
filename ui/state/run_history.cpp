#include "ui/state/run_history.h"

#include "core/store/history.h"
#include "ui/state/background.h"

#include <QLocale>
#include <QStandardPaths>

namespace kneepoint {

RunHistory::RunHistory()
    : folder_(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/kneepoint/runs") {
    on_disk_thread(
        this, [folder = folder_] { return list_runs(folder); },
        [this](std::vector<RunEntry> stored) {
            std::erase_if(stored, [&](const RunEntry& entry) { return index_of(entry.path).isValid(); });
            beginResetModel();
            entries_.insert(entries_.end(), stored.begin(), stored.end());
            endResetModel();
        });
}

QModelIndex RunHistory::index_of(const QString& path) const {
    return index(static_cast<int>(std::ranges::find(entries_, path, &RunEntry::path) - entries_.begin()));
}

void RunHistory::show(const RunEntry& entry) {
    if (const QModelIndex place = index_of(entry.path); place.isValid()) {
        entries_[place.row()] = entry;
        emit dataChanged(place, place);
        return;
    }
    beginInsertRows({}, 0, 0);
    entries_.insert(entries_.begin(), entry);
    endInsertRows();
}

void RunHistory::remove(const QString& path) {
    on_disk_thread(
        this, [path] { return delete_run(path); },
        [this, path](const Result<>& deleted) {
            if (!deleted) {
                emit failed(deleted.error());
            } else if (const QModelIndex place = index_of(path); place.isValid()) {
                beginRemoveRows({}, place.row(), place.row());
                entries_.erase(entries_.begin() + place.row());
                endRemoveRows();
                emit removed(path);
            }
        });
}

int RunHistory::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant RunHistory::data(const QModelIndex& index, int role) const {
    const RunEntry& entry = entries_.at(index.row());
    const QDateTime when = entry.info.started.toLocalTime();
    const bool this_year = when.date().year() == QDate::currentDate().year();
    const QString started =
        QLocale().toString(when, this_year ? tr("d MMM, HH:mm") : tr("d MMM yyyy, HH:mm"));
    const QString ending = describe_early_end(entry.info);
    switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
        return entry.info.name;
    case Qt::ToolTipRole:
        return "<p>" +
               QStringList{entry.info.name, entry.headline, ending, entry.path}
                   .join('\n')
                   .toHtmlEscaped()
                   .replace('\n', "<br>") +
               "</p>";
    case Qt::AccessibleDescriptionRole:
        return entry.headline + ", " + started;
    case PathRole:
        return entry.path;
    case SummaryRole:
        return entry.headline.isEmpty() ? tr("No results") : entry.headline;
    case WhenRole:
        return entry.info.state == RunState::Running ? tr("Running")
               : ending.isEmpty()
                   ? started
                   : (entry.info.state == RunState::Stopped ? tr("%1 · stopped") : tr("%1 · unfinished"))
                         .arg(started);
    default:
        return {};
    }
}

Qt::ItemFlags RunHistory::flags(const QModelIndex& index) const {
    return QAbstractListModel::flags(index) | Qt::ItemIsEditable;
}

bool RunHistory::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
    RunEntry entry = entries_.at(index.row());
    entry.info.name = value.toString().simplified();
    if (entry.info.name.isEmpty()) {
        return false;
    }
    on_disk_thread(
        this, [entry] { return rename_run(entry.path, entry.info.name); },
        [this, entry](const Result<>& done) {
            if (done) {
                show(entry);
                emit renamed(entry.path, entry.info.name);
            } else {
                emit failed(done.error());
            }
        });
    return true;
}

} // namespace kneepoint
