#pragma once

#include "core/base/time.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace kneepoint {

/// When a stream's events came, or for a language model its tokens.
struct StreamTiming {
    std::int64_t count = 0;
    Nanos first{};
    Nanos last{};
    Nanos longest_gap{};

    /// Returns the gap before this one, unless it is the first.
    std::optional<Nanos> add(Nanos now) {
        const Nanos gap = now - std::exchange(last, now);
        if (++count == 1) {
            first = now;
            return std::nullopt;
        }
        longest_gap = std::max(longest_gap, gap);
        return gap;
    }

    /// As from a proxy that holds a response until it is whole. No model makes 10,000 tokens a second for one
    /// chat.
    bool came_at_once() const {
        return count >= 2 &&
               last - first < std::max<std::int64_t>(count, 10) * std::chrono::microseconds(100);
    }
};

} // namespace kneepoint
