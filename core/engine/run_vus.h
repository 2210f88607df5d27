#pragma once

#include "core/engine/vu_driver.h"

#include <span>

namespace kneepoint {

/// Sends VUs outside any load, such as the set-up's, a few at a time, and blocks until they have ended.
/// Returns false as soon as one fails.
bool run_vus(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
             VuObserver& observer);

} // namespace kneepoint
