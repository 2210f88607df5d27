#pragma once

#include "core/base/stop_flag.h"
#include "core/import/imported_plan.h"

#include <QDir>
#include <QJsonDocument>

namespace kneepoint {

/// Tells the kinds of file apart by content. It sends nothing and runs nothing. Several paths are the parts
/// of a log, or a Postman collection and its environments. Of the options, a log's hosts are settled here.
/// Errors name the file.
Result<ImportSource> open_import(const QStringList& paths, const QStringList& hosts, const StopFlag& stop);
Result<ImportSource> open_recording(const QJsonDocument& har);

/// The plan for these options, where a refusal is a failure.
Result<ImportedPlan> plan_from(const ImportSource& source, const ImportOptions& options);
Result<ImportedPlan> import_plan(const QString& path, const ImportOptions& options = {});

/// Without the messages on its WebSockets.
qint64 request_count(const ImportedPlan& imported);

/// Writes the plan and its data files, and returns the paths of those. It replaces no data file, since that
/// may have been edited. Only the owner can read a file that holds a credential, or may.
Result<QStringList> save_imported(ImportedPlan imported, const QString& path);

bool is_curl_command(const QString& text);
/// The files that the command names are relative to `folder`.
Result<ImportedPlan> import_curl(const QString& command, const QDir& folder);

} // namespace kneepoint
