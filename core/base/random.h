#pragma once

#include <cstdint>
#include <random>

namespace kneepoint {

/// SplitMix64. Its state is one word, so each VU can have a generator of its own.
class Random {
public:
    using result_type = std::uint64_t;

    Random() = default;
    /// One of the independent streams of a seed.
    Random(std::uint64_t seed, std::uint64_t stream) : state_(seed) {
        state_ = (*this)() ^ stream;
        state_ = (*this)();
    }

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }

    result_type operator()() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// From 0 up to, not including, 1.
    double fraction() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
    std::size_t below(std::size_t count) {
        return std::uniform_int_distribution<std::size_t>(0, count - 1)(*this);
    }

private:
    std::uint64_t state_ = 0;
};

} // namespace kneepoint
