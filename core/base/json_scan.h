#pragma once

#include "core/base/json_path_query.h"

#include <string_view>

namespace kneepoint {

/// Adds the JSON text of each value at the path to `found`, and builds no tree. It takes paths of names,
/// indices from the front, and `[*]` on lists. False for any other path, and for a document that is invalid
/// or unusual: only `search` can judge those.
bool scan_json(const json_path::Query& query, std::string_view json, std::vector<std::string_view>& found);

/// Whether the text is a number, `true`, `false` or `null`.
bool is_json_scalar(std::string_view text);

} // namespace kneepoint
