#pragma once

#include "core/engine/compiled_plan.h"
#include "core/metrics/run_info.h"

namespace kneepoint {

/// The threads and connections that this machine needs and can have, as one of `machines` that send the plan.
Resources resources_for(const Plan& plan, const CompiledPlan& compiled, int machines);

} // namespace kneepoint
