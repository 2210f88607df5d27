#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/node.h"

namespace kneepoint {

// The nodes of a plan's tree in its file. Paths in the JSON are relative to `folder`.

/// Refuses the list of requests at `key`, if `count` is not a number of requests that a plan may have.
void check_request_count(JsonReader& reader, const QString& key, std::ptrdiff_t count);

/// Reads the `requests` of a plan, a scenario or a set-up.
std::vector<Node> read_steps(JsonReader& reader, const QDir& folder);
Node read_scenario(JsonReader reader, std::size_t index, const QDir& folder);
Node read_setup(JsonReader reader, const QDir& folder);

Value write_steps(const Node& parent, const QDir& folder);
/// With all that is below it.
Value write_node(const Node& node, const QDir& folder);

} // namespace kneepoint
