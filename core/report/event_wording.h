#pragma once

#include "core/analysis/event_effects.h"

namespace kneepoint {

/// ""kill one" at 10 s: throughput dipped 48%; back to normal within 4 s."
QString describe(const EventEffect& effect);

} // namespace kneepoint
