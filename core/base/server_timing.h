#pragma once

#include <functional>
#include <string_view>

namespace kneepoint {

/// A token of HTTP, of a length that fits a legend.
bool is_span_name(std::string_view name);

/// Gives `take` each span of a `Server-Timing` header that has a duration, in milliseconds.
void read_server_timing(std::string_view header,
                        const std::function<void(std::string_view name, double ms)>& take);

} // namespace kneepoint
