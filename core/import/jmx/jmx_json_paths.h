#pragma once

#include "core/import/jmx/jmx_term.h"

namespace kneepoint::jmx {

/// A JSONPath as JMeter's library takes it, in the syntax of RFC 9535. What is not known stays as it is.
QString standard_json_path(const QString& path);

/// A JMESPath of names, indexes, projections and simple filters, as a JSONPath. Nothing for any other.
std::optional<QString> json_path_from_jmes(const QString& path);

/// JavaScript for the list of what a path finds in the text that `json` gives. The path may hold values of
/// the run as names, as indexes and in filters of one comparison. Nothing for any other path.
std::optional<QString> js_json_path(const std::vector<Term>& path, const QString& json);

/// Whether the path can find at most one value.
bool is_definite(const QString& path);

} // namespace kneepoint::jmx
