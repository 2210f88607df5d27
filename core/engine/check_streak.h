#pragma once

#include "core/base/time.h"

#include <algorithm>

namespace kneepoint {

/// The latest checks that one thread ran back to back. While they ran it started no VU and read no response.
class CheckStreak {
public:
    void add(Nanos from, Nanos to) {
        length_ = (follows_at_once(from) ? length_ : Nanos()) + (to - from);
        ended_ = to;
        wake_ends_ = std::max(wake_ends_, to + (to - from) / wake_divisor);
    }

    /// Whether a response that is read at `time` was probably waiting while the checks ran.
    bool follows_at_once(Nanos time) const { return time <= wake_ends_; }
    /// How much of the streak came after `time`.
    Nanos length_after(Nanos time) const { return std::clamp(ended_ - time, Nanos(), length_); }

private:
    /// A response read within a tenth of a check's duration after its end is assumed to have arrived during
    /// the check. With evenly spread arrivals, that is true of ten in eleven.
    static constexpr int wake_divisor = 10;

    Nanos length_{};
    Nanos ended_{};
    Nanos wake_ends_{};
};

} // namespace kneepoint
