#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// One sentence for each key of the plan that has no effect. It reads the plan's data file. The keys that a
/// `Plan` cannot hold are reported by `plan_from_json` instead.
QStringList unused_keys(const Plan& plan);

} // namespace kneepoint
