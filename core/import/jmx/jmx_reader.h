#pragma once

#include "core/import/plan_import.h"

namespace kneepoint {

/// A scenario for each thread group, on a profile of its own. Paths in the plan are relative to `folder`.
Result<ImportedPlan> read_jmx(const QString& xml, const QDir& folder, const NamedTexts& properties);

} // namespace kneepoint
