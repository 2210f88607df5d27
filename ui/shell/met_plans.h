#pragma once

#include "core/plan/plan.h"

#include <QWidget>

namespace kneepoint {

// A plan from someone else could send a private file or a token to its own host. So the window remembers
// which plans the user has met. `place` is a plan's path, or its name if it has none.

/// Names the plan's hosts, files and environment values, unless the user has met it with just those. False if
/// the user cancels.
bool may_use_plan(QWidget* parent, const Plan& plan, const QString& place);
void remember_as_met(const Plan& plan, const QString& place);

} // namespace kneepoint
