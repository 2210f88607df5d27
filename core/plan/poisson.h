#pragma once

#include <cstdint>
#include <vector>

namespace kneepoint {

/// Where Poisson arrivals fall on the area under a profile, given their number.
///
/// Steps between arrivals are exponential, scaled so that they fill the area: the total stays exact. Any
/// arrival can be found without walking to it, because the middle one of a range is Beta-distributed between
/// the range's ends. The last range looked at is cached, so each thread needs its own copy.
class PoissonPositions {
public:
    PoissonPositions(std::int64_t count, double area, std::uint64_t seed);

    /// The area at which arrival `number` (from 1) falls.
    double position(std::int64_t number) const;
    std::int64_t count_within(double area) const;

private:
    template <typename IsBelow>
    void load_block(IsBelow is_below) const;

    std::int64_t count_;
    double area_;
    std::uint64_t seed_;
    mutable std::int64_t block_first_ = 0;
    mutable std::vector<double> block_;
};

} // namespace kneepoint
