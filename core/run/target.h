#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

// A target is what a person names to send load to: a URL, a plan file, or a stored run whose plan is used.

/// Whether the target is a file, even a missing one: a mistyped name must not be looked up as a host.
bool names_a_file(const QString& target);
QString name_of_target(const QString& target);
Result<Plan> load_plan_or_run(const QString& path, QStringList* warnings = nullptr);

} // namespace kneepoint
