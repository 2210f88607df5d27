#pragma once

#include "core/platform/reactor.h"

namespace kneepoint {

/// A reactor's clock, counted from the start of the load. It is negative before that.
class RunClock {
public:
    RunClock(Reactor& reactor, Clock::time_point start) : reactor_(reactor), start_(start) {}

    Nanos now() const { return reactor_.now() - start_; }
    Clock::time_point on_clock(Nanos time) const { return start_ + time; }
    /// See `Reactor::read_until`.
    Nanos read_until() const { return reactor_.read_until() - start_; }
    Reactor& reactor() const { return reactor_; }

private:
    Reactor& reactor_;
    Clock::time_point start_;
};

} // namespace kneepoint
