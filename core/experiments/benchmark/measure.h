#pragma once

#include "core/engine/compiled_plan.h"
#include "core/experiments/benchmark/benchmark.h"

namespace kneepoint {

using OnIteration = std::function<void(const Iteration&)>;

/// Runs one fork's turns in this process, on connections that last from round to round. Blocks, and calls
/// `on_iteration` on another thread. An iteration that Stop cuts short is left out.
Result<> measure_fork(const Benchmark& benchmark, int fork, const QProcessEnvironment& environment,
                      const StopFlag& stop, const OnIteration& on_iteration);

} // namespace kneepoint
