#pragma once

#include "core/metrics/run_info.h"
#include "core/store/database.h"

#include <QJsonDocument>

#include <memory>

/// What the reader and the writer of run files share.
namespace kneepoint::run_schema {

/// "KNEE", in the place that SQLite's header has for a file's kind.
constexpr quint32 application_id = 0x4b4e4545;

/// A run file, within one transaction.
struct OpenRun {
    QString path;
    std::unique_ptr<Database> database;
    int version = 0;
    /// A test is writing it.
    bool live = false;

    bool has_checksums() const { return version >= 3; }
};

/// Refuses anything but a run in a format that this version reads.
Result<OpenRun> open_run(const QString& path);

// The column `run.details`.
QJsonDocument details_of(const RunInfo& info, const QStringList& threshold_order);
void read_details(const QJsonDocument& details, RunInfo& info);

tl::unexpected<Error> damaged(const QString& path, const QString& reason);
/// For a database with a fault. It says "damaged" only where the file is to blame.
tl::unexpected<Error> read_failure(const QString& path, const Database& database);

} // namespace kneepoint::run_schema
