#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

#include <QJsonDocument>

namespace kneepoint {

// These two give a fault by line and column.

/// For files that programs write. Members are sorted, and the last of a repeated name wins.
Result<QJsonDocument> parse_json(const QString& text);

/// For files that people write. Members keep their order and their line, and a repeated name is refused.
Result<Value> parse_ordered_json(const QString& text);

/// For a response. Members keep their order, and numbers their digits. Nothing if it is not JSON.
std::optional<Value> parse_json_value(QByteArray utf8);

QString repeated_key_message(const QString& name, int first_line, int second_line);

} // namespace kneepoint
