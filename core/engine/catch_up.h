#pragma once

#include "core/base/time.h"

#include <algorithm>

namespace kneepoint {

/// Decides when a request of the open model, which finds no idle connection, may open one.
///
/// As a rule it may at once, or a slow server would slow the arrivals. But after a pause of ours, all that
/// fell due meanwhile would each open one. So the schedule for opening them lags by that pause, and the
/// backlog goes out over the connections that come free. The lag only ever shrinks, so the server gets more
/// than the planned rate however slow it is, and all the waiting shows as our lateness.
class CatchUp {
public:
    /// Call it on each turn. `paused` is how long after its time the turn came.
    void note_turn(Nanos now, Nanos paused, std::int64_t connections) {
        lag_ = std::max(Nanos(), lag_ - (now - paused - std::exchange(last_turn_, now)) / gain);
        if (paused > usual_delay) {
            lag_ += paused - usual_delay;
            free_openings_ = std::max(least_free_openings, connections / 4);
        }
    }

    /// A request has left, this long after it was due.
    void note_start(Nanos lateness) { lag_ = std::min(lag_, lateness + usual_delay); }

    /// From when a request that is due at `due` may open a connection.
    Nanos opens_at(Nanos due) const { return free_openings_ > 0 ? due : due + lag_; }
    void note_opening() { free_openings_ -= free_openings_ > 0 ? 1 : 0; }

private:
    /// A busy machine delays a thread by this much all the time, which must not add up.
    static constexpr Nanos usual_delay = std::chrono::milliseconds(8);
    /// The lag shrinks by one part in this many of the time that passes.
    static constexpr int gain = 10;
    /// A small backlog does no harm, and need not wait.
    static constexpr std::int64_t least_free_openings = 64;

    Nanos lag_{};
    Nanos last_turn_{};
    std::int64_t free_openings_ = 0;
};

} // namespace kneepoint
