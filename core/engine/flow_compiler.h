#pragma once

#include "core/engine/step_compiler.h"

namespace kneepoint {

/// Adds a flow to `compiled` for each scenario and for the set-up, with their operations, steps and scripts.
/// `compiled.data` must have its tables, and `scope` the plan's variables.
Result<> compile_flows(const Plan& plan, Scope scope, StepCompiler& steps, CompiledPlan& compiled);

} // namespace kneepoint
