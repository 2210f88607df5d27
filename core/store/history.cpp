#include "core/store/history.h"

#include <QDir>
#include <QObject>
#include <QUuid>

namespace kneepoint {

std::vector<RunEntry> list_runs(const QString& folder) {
    std::vector<RunEntry> entries;
    for (const QFileInfo& file : QDir(folder).entryInfoList({"*.kneepoint"}, QDir::Files)) {
        const QString path = file.absoluteFilePath();
        const RunInfo of_file{file.completeBaseName(), file.lastModified(), RunState::Finished};
        entries.push_back(
            read_run_entry(path).value_or(RunEntry{path, of_file, QObject::tr("Cannot be opened")}));
    }
    std::ranges::sort(entries,
                      [](const RunEntry& a, const RunEntry& b) { return a.info.started > b.info.started; });
    return entries;
}

QString new_run_path(const QString& folder) {
    QDir().mkpath(folder);
    return QDir(folder).absoluteFilePath(QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss-") +
                                         QUuid::createUuid().toString(QUuid::Id128).left(6) + ".kneepoint");
}

} // namespace kneepoint
