#pragma once

#include "core/plan/event.h"
#include "core/plan/json_reader.h"
#include "core/plan/load.h"

namespace kneepoint {

// What lies on a plan's timeline.

/// Reads a `profile` object.
Load read_load(JsonReader reader);
Value write_load(const Load& load);

Event read_event(JsonReader reader);
Value write_event(const Event& event);

} // namespace kneepoint
