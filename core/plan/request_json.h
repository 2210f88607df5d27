#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/request.h"

#include <QDir>

namespace kneepoint {

// Paths in the JSON are relative to `folder`.

Request read_request(JsonReader reader, const QDir& folder);
QJsonObject write_request(const Request& request, const QDir& folder);

/// An object of plain values, or a list of `[name, value]` where their order counts.
NamedTexts read_named_texts(JsonReader& reader, const char* key);
QJsonValue write_named_texts(const NamedTexts& texts);
QString read_path(JsonReader& reader, const char* key, const QDir& folder);

} // namespace kneepoint
