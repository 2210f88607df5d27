#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/plan.h"

namespace kneepoint {

// What lies on a plan's timeline.

/// Sets the points, their unit and how VUs are spaced.
void read_profile(JsonReader reader, Plan& plan);
QJsonObject write_profile(const Plan& plan);

Event read_event(JsonReader reader);
QJsonObject write_event(const Event& event);

} // namespace kneepoint
