#pragma once

#include "core/plan/plan.h"

#include <QProcessEnvironment>

namespace kneepoint {

/// Reads the plan's monitors for about a second, with no load. Gives a line for each: the resources that it
/// shows, or what is wrong.
Result<QStringList> try_monitors(const Plan& plan, const QProcessEnvironment& environment);

} // namespace kneepoint
