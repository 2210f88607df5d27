#pragma once

#include "core/base/time.h"

#include <functional>
#include <memory>

namespace kneepoint {

/// A single-shot timer. On Linux it has microsecond precision, where QTimer counts whole milliseconds.
class PreciseTimer {
public:
    virtual ~PreciseTimer() = default;

    /// Replaces any earlier time. A time in the past fires on the loop's next turn.
    virtual void fire_at(Clock::time_point due) = 0;
};

std::unique_ptr<PreciseTimer> make_precise_timer(std::function<void()> on_due);

} // namespace kneepoint
