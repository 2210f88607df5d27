#pragma once

#include "core/import/plan_import.h"

namespace kneepoint {

/// The recorded requests in time order, with the pauses between them. The plan has no profile.
Result<ImportedPlan> read_har(const QString& text, const ImportOptions& options);

} // namespace kneepoint
