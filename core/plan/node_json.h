#pragma once

#include "core/plan/step_json.h"

namespace kneepoint {

// Scenarios and the set-up in a plan's file. Paths in the JSON are relative to `folder`.

/// Refuses the list of requests at `key`, if `count` is not a number of requests that a plan may have.
void check_request_count(JsonReader& reader, const QString& key, std::ptrdiff_t count);

/// Reads the `requests` of a plan or a scenario into its node.
void read_journey(JsonReader& reader, const QDir& folder, Node& scenario);
Node read_scenario(JsonReader reader, std::size_t index, const QDir& folder);
Node read_setup(JsonReader reader, const QDir& folder);

Value write_scenario(const Node& node, const QDir& folder);
Value write_setup(const Node& node, const QDir& folder);

} // namespace kneepoint
