#include "ui/state/run_history.h"

#include "core/store/history.h"
#include "ui/state/background.h"

#include <QLocale>
#include <QTimer>

namespace kneepoint {

RunHistory::RunHistory() : folder_(history_folder()) {
    scan();
}

// The folder is polled, since nothing in it changes when a live run is killed.
void RunHistory::scan() {
    own_.removeIf([this](const QString& path) { return !index_of(path).data(LiveRole).toBool(); });
    on_disk_thread(
        this, [folder = folder_, earlier = entries_] { return list_runs(folder, earlier); },
        [this](const std::vector<RunEntry>& stored) {
            take(stored);
            QTimer::singleShot(1000, this, &RunHistory::scan);
        });
}

void RunHistory::take(const std::vector<RunEntry>& stored) {
    QHash<QString, const RunEntry*> unlisted;
    for (const RunEntry& entry : stored) {
        unlisted[entry.path] = own_.contains(entry.path) ? nullptr : &entry;
    }
    for (int row = rowCount() - 1; row >= 0; --row) {
        RunEntry& entry = entries_[row];
        const RunEntry* now = unlisted.take(entry.path);
        if (now == nullptr && entry.modified.isValid() && !own_.contains(entry.path)) {
            remove_row(row);
        } else if (now != nullptr) {
            const bool differs = now->info.state != entry.info.state || now->info.name != entry.info.name ||
                                 now->info.observed_s != entry.info.observed_s;
            entry = *now;
            if (differs) {
                emit dataChanged(index(row), index(row));
                emit updated(now->path);
            }
        }
    }
    for (const RunEntry& entry : stored) {
        if (unlisted.value(entry.path) != nullptr) {
            const auto place = std::ranges::find_if(
                entries_, [&](const RunEntry& other) { return other.info.started < entry.info.started; });
            const auto row = static_cast<int>(place - entries_.begin());
            beginInsertRows({}, row, row);
            entries_.insert(place, entry);
            endInsertRows();
        }
    }
}

void RunHistory::remove_row(int row) {
    beginRemoveRows({}, row, row);
    entries_.erase(entries_.begin() + row);
    endRemoveRows();
}

QModelIndex RunHistory::index_of(const QString& path) const {
    return index(static_cast<int>(std::ranges::find(entries_, path, &RunEntry::path) - entries_.begin()));
}

void RunHistory::show(const RunEntry& entry) {
    if (entry.path.isEmpty()) {
        return;
    }
    own_ << entry.path;
    if (const QModelIndex place = index_of(entry.path); place.isValid()) {
        entries_[place.row()] = entry;
        emit dataChanged(place, place);
        return;
    }
    beginInsertRows({}, 0, 0);
    entries_.insert(entries_.begin(), entry);
    endInsertRows();
}

void RunHistory::correct(const QString& path, const QString& headline) {
    if (const QModelIndex place = index_of(path); place.isValid()) {
        headlines_[path] = headline;
        emit dataChanged(place, place);
    }
}

void RunHistory::remove(const QString& path) {
    on_disk_thread(
        this, [path] { return delete_run(path); },
        [this, path](const Result<>& deleted) {
            if (!deleted) {
                emit failed(deleted.error());
            } else if (const QModelIndex place = index_of(path); place.isValid()) {
                own_ << path;
                remove_row(place.row());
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
    const QString headline = headlines_.value(entry.path, entry.headline);
    const QString ending = describe_early_end(entry.info);
    switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
        return entry.info.name;
    case Qt::ToolTipRole:
        return "<p>" +
               QStringList{entry.info.name, headline, entry.info.comment, ending, entry.path}
                   .join('\n')
                   .toHtmlEscaped()
                   .replace('\n', "<br>") +
               "</p>";
    case Qt::AccessibleDescriptionRole:
        return headline + ", " + started;
    case PathRole:
        return entry.path;
    case LiveRole:
        return entry.info.state == RunState::Running;
    case SummaryRole:
        return headline.isEmpty() ? tr("No results") : headline;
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
    return QAbstractListModel::flags(index).setFlag(Qt::ItemIsEditable, !index.data(LiveRole).toBool());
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
