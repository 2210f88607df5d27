#pragma once

#include <QString>

#include <optional>

namespace kneepoint::jmx {

/// A JSONPath as JMeter's library takes it, in the syntax of RFC 9535. What is not known stays as it is.
QString standard_json_path(const QString& path);

/// A JMESPath of names, indexes, projections and simple filters, as a JSONPath. Nothing for any other.
std::optional<QString> json_path_from_jmes(const QString& path);

/// Whether the path can find at most one value.
bool is_definite(const QString& path);

} // namespace kneepoint::jmx
