#include "core/store/history.h"

#include "core/store/private_files.h"

#include <QDir>
#include <QObject>
#include <QTemporaryFile>
#include <QUuid>

namespace kneepoint {
namespace {

/// Sets the files that may be pruned apart from those that the window, an earlier release or a person put
/// there.
constexpr QLatin1String prunable_ending("-auto.kneepoint");

QFileInfoList files_ending_in(const QString& folder, const QString& ending) {
    // Qt takes an empty name for the current folder.
    return folder.isEmpty() ? QFileInfoList()
                            : QDir(folder).entryInfoList({'*' + ending}, QDir::Files, QDir::Time);
}

} // namespace

QString history_folder() {
    return data_folder("runs");
}

Result<> prepare_history(const QString& folder) {
    return make_private_folder(folder).and_then([&]() -> Result<> {
        const QByteArray smallest_run(100'000, '\0');
        QTemporaryFile trial(QDir(folder).filePath(".kneepoint-XXXXXX"));
        return trial.open() && trial.write(smallest_run) == smallest_run.size() && trial.flush()
                   ? Result<>()
                   : cannot_write(folder, trial.errorString());
    });
}

std::vector<RunEntry> list_runs(const QString& folder, const std::vector<RunEntry>& earlier) {
    QHash<QString, const RunEntry*> known;
    for (const RunEntry& entry : earlier) {
        known[entry.path] = &entry;
    }
    std::vector<RunEntry> entries;
    for (const QFileInfo& file : files_ending_in(folder, ".kneepoint")) {
        const QString path = file.absoluteFilePath();
        const QDateTime modified = file.lastModified();
        // A live run that is killed leaves its file unchanged.
        if (const RunEntry* entry = known.value(path);
            entry != nullptr && entry->modified == modified && entry->info.state != RunState::Running) {
            entries.push_back(*entry);
        } else if (file.size() > 0) {
            const RunInfo of_file{file.completeBaseName(), modified, RunState::Finished};
            entries.push_back(
                read_run_entry(path).value_or(RunEntry{path, of_file, QObject::tr("Cannot be opened")}));
            entries.back().modified = modified;
        }
    }
    std::ranges::sort(entries,
                      [](const RunEntry& a, const RunEntry& b) { return a.info.started > b.info.started; });
    return entries;
}

QString new_run_name(bool keep) {
    return QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss-") +
           QUuid::createUuid().toString(QUuid::Id128).left(6) +
           (keep ? QString(".kneepoint") : prunable_ending);
}

QString new_run_path(const QString& folder, bool keep) {
    // A folder that cannot be made is reported when the run is written.
    std::ignore = make_private_folder(folder);
    return folder.isEmpty() ? QString() : QDir(folder).absoluteFilePath(new_run_name(keep));
}

void prune_history(const QString& folder, const QStringList& spared, const HistoryLimits& limits) {
    int runs = 0;
    qint64 bytes = 0;
    for (const QFileInfo& file : files_ending_in(folder, prunable_ending)) {
        const QString path = file.absoluteFilePath();
        if (read_run_entry(path).value_or(RunEntry()).keep) {
            continue;
        }
        const bool fits = runs < limits.runs && bytes + file.size() <= limits.bytes;
        const bool is_spared = spared.contains(path);
        if (fits || is_spared || !delete_run(path)) {
            ++runs;
            // One huge run must not push out all the others.
            bytes += fits ? file.size() : 0;
        }
    }
}

} // namespace kneepoint
