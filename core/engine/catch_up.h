#pragma once

#include "core/base/time.h"

#include <algorithm>
#include <utility>

namespace kneepoint {

/// Decides when a request of the open model, which finds no idle connection, may open one.
///
/// As a rule it may at once, or a slow server would slow the arrivals. But after a pause of ours, all that
/// fell due meanwhile would each open one. So the schedule for opening them lags by that pause, and the
/// backlog goes out over the connections that come free. The lag only ever shrinks, and it ends if too few
/// come free.
class CatchUp {
public:
    /// Call it on each turn. `paused` is how long after its time the turn came.
    void note_turn(Nanos now, Nanos paused, std::int64_t connections) {
        lag_ = std::max(Nanos(), lag_ - (now - paused - std::exchange(last_turn_, now)) / gain);
        if (paused > usual_delay) {
            lag_ += paused - usual_delay;
            slack_ = std::max(usual_delay, lag_ / 4);
            free_openings_ = std::max(least_free_openings, connections);
            shortage_ = 0;
            is_behind_ = true;
        }
    }

    /// A request leaves, this long after it was due.
    void note_start(Nanos lateness, bool opens) {
        if (opens && free_openings_ > 0) {
            --free_openings_;
        } else {
            shortage_ = std::max<std::int64_t>(0, shortage_ + (opens ? 1 : -1));
        }
        lag_ = shortage_ > least_free_openings ? Nanos() : std::min(lag_, lateness + slack_);
        is_behind_ = is_behind_ && lateness > usual_delay;
    }

    /// From when a request that is due at `due` may open a connection.
    Nanos opens_at(Nanos due) const { return free_openings_ > 0 ? due : due + lag_; }
    /// The backlog of a pause is still going out.
    bool is_behind() const { return is_behind_; }

private:
    /// A busy machine delays a thread by this much all the time, which must not add up.
    static constexpr Nanos usual_delay = std::chrono::milliseconds(8);
    /// The lag shrinks by at least one part in this many of the time that passes.
    static constexpr int gain = 10;
    /// A backlog that is small, or no larger than the pool, does no harm and need not wait.
    static constexpr std::int64_t least_free_openings = 64;

    bool is_behind_ = false;
    Nanos lag_{};
    /// How much later than the last one a request may leave, while it waits for responses.
    Nanos slack_{};
    Nanos last_turn_{};
    std::int64_t free_openings_ = 0;
    /// How many more requests of late have opened a connection than have found one.
    std::int64_t shortage_ = 0;
};

} // namespace kneepoint
