#pragma once

#include "core/engine/vu_driver.h"

#include <span>

namespace kneepoint {

/// Sends VUs that are no part of any load, a few at a time, and blocks until they have ended. It gives up at
/// the first that fails, and is then false.
bool walk(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
          const VuDriver::Observer& observer);

} // namespace kneepoint
