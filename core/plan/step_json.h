#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/node.h"

namespace kneepoint {

// Steps in a plan's file. Paths in the JSON are relative to `folder`.

/// Reads the list of steps at `key`.
std::vector<Node> read_step_list(JsonReader& reader, const char* key, const QDir& folder);
Value write_steps(const Node& parent, const QDir& folder);

/// Steps as a JSON list on their own, with paths from the root.
QString steps_to_json(std::vector<Node> steps);
/// Also reads one step that is in no list.
Result<std::vector<Node>> steps_from_json(const QString& text);

/// Reads the key `on_failure`.
std::optional<bool> read_continues(JsonReader& reader);
Value write_continues(const Node& node);

} // namespace kneepoint
