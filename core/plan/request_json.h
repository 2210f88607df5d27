#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/request.h"

namespace kneepoint {

// Paths in the JSON are relative to `folder`. A step's `name` belongs to its node; see node_json.h.

/// A request of another protocol calls some of its fields otherwise.
QString key_for(const QString& field, Protocol protocol);

// The caller reads the steps that a WebSocket holds.
Request read_websocket(JsonReader& reader);
Request read_message(JsonReader& reader);
Request read_grpc_call(JsonReader& reader, const QDir& folder);
Request read_request(JsonReader& reader, const QDir& folder);
Value::Object write_request(const Request& request, const QDir& folder);

/// Seconds, or a range of them.
Think read_think(JsonReader& reader, const char* key);
/// Null for no pause.
Value write_think(const Think& think);

/// Reads the key `headers`.
std::vector<Header> read_headers(JsonReader& reader, const char* key = "headers");
Value write_headers(const std::vector<Header>& headers);

} // namespace kneepoint
