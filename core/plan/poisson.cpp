#include "core/plan/poisson.h"

#include <boost/random/beta_distribution.hpp>
#include <boost/random/exponential_distribution.hpp>

#include <algorithm>
#include <cmath>

namespace kneepoint {
namespace {

constexpr std::int64_t block_size = 512;

/// SplitMix64. Unlike the standard engines it is cheap to seed and good from its first value, and one is
/// seeded for every range.
class RangeRandom {
public:
    using result_type = std::uint64_t;

    RangeRandom(std::uint64_t seed, std::int64_t first, std::int64_t last) : state_(seed) {
        state_ = (*this)() ^ static_cast<std::uint64_t>(first);
        state_ = (*this)() ^ static_cast<std::uint64_t>(last);
    }

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }

    result_type operator()() {
        std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
        return mixed ^ (mixed >> 31);
    }

private:
    std::uint64_t state_;
};

} // namespace

PoissonPositions::PoissonPositions(std::int64_t count, double area, std::uint64_t seed)
    : count_(count), area_(area), seed_(seed) {}

template <typename IsBelow>
void PoissonPositions::load_block(IsBelow is_below) const {
    // Arrivals 0 and count + 1 are the ends of the area, and are never sent.
    std::int64_t first = 0;
    std::int64_t last = count_ + 1;
    double from = 0;
    double to = area_;
    while (last - first > block_size) {
        const std::int64_t middle = first + (last - first) / 2;
        RangeRandom random(seed_, first, last);
        boost::random::beta_distribution<double> share(static_cast<double>(middle - first),
                                                       static_cast<double>(last - middle));
        const double at = std::lerp(from, to, share(random));
        if (is_below(middle, at)) {
            last = middle;
            to = at;
        } else {
            first = middle;
            from = at;
        }
    }
    RangeRandom random(seed_, first, last);
    const boost::random::exponential_distribution<double> step;
    block_first_ = first;
    block_.assign(1, 0);
    for (std::int64_t number = first; number < last; ++number) {
        block_.push_back(block_.back() + step(random));
    }
    const double total = block_.back();
    block_.pop_back();
    for (double& at : block_) {
        at = std::lerp(from, to, at / total);
    }
}

double PoissonPositions::position(std::int64_t number) const {
    if (number < block_first_ || number >= block_first_ + std::ssize(block_)) {
        load_block([&](std::int64_t middle, double /*at*/) { return number < middle; });
    }
    return block_[number - block_first_];
}

std::int64_t PoissonPositions::count_within(double area) const {
    if (block_.empty() || area < block_.front() || area > block_.back()) {
        load_block([&](std::int64_t /*middle*/, double at) { return area < at; });
    }
    return block_first_ + (std::ranges::upper_bound(block_, area) - block_.begin()) - 1;
}

} // namespace kneepoint
