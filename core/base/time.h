#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>

namespace kneepoint {

using Clock = std::chrono::steady_clock;
using Nanos = std::chrono::nanoseconds;

inline Nanos from_seconds(double seconds) {
    return Nanos(std::llround(seconds * 1e9));
}

constexpr double to_seconds(Nanos time) {
    return std::chrono::duration<double>(time).count();
}

constexpr double to_ms(Nanos time) {
    return std::chrono::duration<double, std::milli>(time).count();
}

} // namespace kneepoint
