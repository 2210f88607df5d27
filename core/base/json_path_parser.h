#pragma once

#include "core/base/json_path_query.h"
#include "core/base/result.h"

namespace kneepoint::json_path {

/// The lenient grammar needs no `$`, allows a dot before a bracket, and allows `-`, `:`, `$` and a first
/// digit in a name.
enum class Grammar { Strict, Lenient };

Result<Query> parse_query(const QString& text, Grammar grammar);

} // namespace kneepoint::json_path
