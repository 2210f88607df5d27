#include "core/plan/schedule.h"

#include <algorithm>

namespace kneepoint {

Schedule::Schedule(Profile profile, Spacing spacing, std::uint64_t seed, Share share)
    : profile_(std::move(profile)), total_(profile_.total_vus()), share_(share) {
    if (spacing == Spacing::Poisson) {
        poisson_.emplace(total_, profile_.area(), seed);
    }
}

std::int64_t Schedule::count_due_by(Nanos time) const {
    const double area = profile_.area_until(to_seconds(time));
    std::int64_t count = poisson_ ? poisson_->count_within(area) : static_cast<std::int64_t>(area);
    count = std::clamp<std::int64_t>(count, 0, total_);
    // The area gives the count up to rounding, which the due times then settle.
    while (count < total_ && due_of_number(count + 1) <= time) {
        ++count;
    }
    while (count > 0 && due_of_number(count) > time) {
        --count;
    }
    return share_of(count);
}

Nanos Schedule::due_of_number(std::int64_t number) const {
    return from_seconds(
        profile_.time_of_area(poisson_ ? poisson_->position(number) : static_cast<double>(number)));
}

std::int64_t Schedule::share_of(std::int64_t count) const {
    return (count - share_.offset + share_.stride - 1) / share_.stride;
}

} // namespace kneepoint
