#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/monitor.h"

namespace kneepoint {

/// Reads the plan's key `monitor`.
std::vector<Monitor> read_monitors(JsonReader& plan);
Value write_monitor(const Monitor& monitor);

/// Reads the plan's key `resources`.
std::vector<ResourceRule> read_resource_rules(JsonReader& plan);
Value write_resource_rule(const ResourceRule& rule);

} // namespace kneepoint
