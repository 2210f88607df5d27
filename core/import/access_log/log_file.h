#pragma once

#include "core/base/result.h"

#include <functional>

namespace kneepoint::access_log {

/// Calls `take` with each line that is not empty, until that returns false. The file may be packed with gzip.
/// A line of over 64 kB is given as "?". Errors name the file. Returns false if a packed file ends too early.
Result<bool> read_lines(const QString& path, const std::function<bool(std::string_view)>& take);

} // namespace kneepoint::access_log
