#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/request.h"

namespace kneepoint {

// Paths in the JSON are relative to `folder`. A step's `name` belongs to its node; see node_json.h.

Request read_request(JsonReader& reader, const QDir& folder);
Value::Object write_request(const Request& request, const QDir& folder);

} // namespace kneepoint
