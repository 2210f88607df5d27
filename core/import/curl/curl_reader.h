#pragma once

#include "core/import/plan_import.h"

namespace kneepoint {

/// One request for each URL of each command, in order. The plan has no profile.
Result<ImportedPlan> read_curl(const QString& text, const QDir& folder);

} // namespace kneepoint
