#pragma once

#include "core/base/stop_flag.h"
#include "core/import/imported_plan.h"

namespace kneepoint::access_log {

/// Judges by the first lines.
bool is_access_log(const QString& path);

/// The files are the parts of one log, in any order. Its plans have a scenario for each template of URLs.
Result<ImportSource> open_log(const QStringList& paths, const QStringList& hosts, const StopFlag& stop);

} // namespace kneepoint::access_log
