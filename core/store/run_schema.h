#pragma once

#include "core/metrics/run_info.h"
#include "core/store/database.h"

#include <QJsonDocument>

#include <memory>

/// What the reader and the writer of run files share.
namespace kneepoint::run_schema {

/// "KNEE", in the place that SQLite's header has for a file's kind.
constexpr int application_id = 0x4b4e4545;

/// Refuses anything but a run in a format that this version reads.
Result<std::unique_ptr<Database>> open_run(const QString& path);

// The column `run.details`.
QJsonDocument details_of(const RunInfo& info, const QStringList& threshold_order);
void read_details(const QJsonDocument& details, RunInfo& info);

tl::unexpected<Error> damaged(const QString& path, const QString& reason);

} // namespace kneepoint::run_schema
