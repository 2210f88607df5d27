#pragma once

#include "core/base/json_path_query.h"

namespace kneepoint::json_path {

using Nodes = std::vector<const Value*>;

/// Nothing if the search took too many steps or a pattern gave up.
std::optional<Nodes> search(const Query& query, const Value& root);

} // namespace kneepoint::json_path
