#pragma once

#include "core/base/time.h"
#include "core/plan/poisson.h"
#include "core/plan/profile.h"

namespace kneepoint {

enum class Spacing { Even, Poisson };

/// Every `stride`-th VU, from the one at `offset`: the part of a schedule that one thread or machine sends.
struct Share {
    int offset = 0;
    int stride = 1;
};

/// When each VU is due. With even spacing, VU number k (from 1) is due when the area under the profile
/// reaches k. Indexes count the VUs of this share, from 0. Each thread needs its own copy.
class Schedule {
public:
    Schedule(Profile profile, Spacing spacing, std::uint64_t seed, Share share = {});

    std::int64_t size() const { return share_of(total_); }
    Nanos due(std::int64_t index) const { return due_of_number(index * share_.stride + share_.offset + 1); }
    /// How many are due at or before `time`.
    std::int64_t count_due_by(Nanos time) const;

private:
    Nanos due_of_number(std::int64_t number) const;
    std::int64_t share_of(std::int64_t count) const;

    Profile profile_;
    std::int64_t total_;
    Share share_;
    std::optional<PoissonPositions> poisson_;
};

} // namespace kneepoint
