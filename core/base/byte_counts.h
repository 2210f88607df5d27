#pragma once

#include <cstdint>

namespace kneepoint {

/// The bytes of HTTP messages, heads included, as they travel inside TCP and TLS.
struct ByteCounts {
    std::int64_t in = 0;
    std::int64_t out = 0;

    bool operator==(const ByteCounts&) const = default;
};

} // namespace kneepoint
