#pragma once

#include "core/engine/compiled_plan.h"
#include "core/engine/vu.h"

namespace kneepoint {

/// Says why the VU's step failed and, if it got no response, what to check. It quotes no secret and no
/// response.
QString why_failed(const Vu& vu, const CompiledPlan& compiled, const Plan& plan);

} // namespace kneepoint
