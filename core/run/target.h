#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

// A target is what a person names to send load to: a URL, a plan file, or a stored run whose plan is used.

/// Also for a file that is missing: a mistyped name must not be looked up as a host.
bool names_a_file(const QString& target);
QString name_of_target(const QString& target);
Result<Plan> load_plan_or_run(const QString& path, QStringList* warnings = nullptr);

} // namespace kneepoint
