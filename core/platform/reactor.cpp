#include "core/platform/reactor.h"

#include "core/platform/readiness_reactor.h"

namespace kneepoint {

void Reactor::Timer::fire_at(Clock::time_point due, std::function<void()> act) {
    cancel();
    act_ = std::move(act);
    place_ = reactor_.timers_.emplace(due, this);
}

void Reactor::Timer::cancel() {
    if (const auto place = std::exchange(place_, std::nullopt)) {
        reactor_.timers_.erase(*place);
    }
}

void Reactor::run_once(Clock::time_point until) {
    const Clock::time_point began = now();
    const Round round =
        handle_events(began, timers_.empty() ? until : std::min(until, timers_.begin()->first));
    // Sockets are served in the order in which they became ready. So even if some are always waiting, each
    // has had its turn after a lap of as many events as there are sockets.
    events_in_lap_ += round.events;
    if (round.read_until || events_in_lap_ > open_sockets()) {
        read_until_ = std::max(read_until_, round.read_until.value_or(lap_began_));
        lap_began_ = round.read_until ? read_until_ : now();
        events_in_lap_ = 0;
    }
    // A timer that is set from here waits for the next round.
    const Clock::time_point due = timers_.empty() ? began : now();
    for (std::size_t left = timers_.size(); left > 0 && !timers_.empty() && timers_.begin()->first <= due;
         --left) {
        Timer& timer = *timers_.begin()->second;
        timer.cancel();
        std::exchange(timer.act_, {})();
    }
}

std::unique_ptr<Reactor> make_reactor() {
    const QByteArray wanted = qgetenv("KNEEPOINT_REACTOR");
    std::unique_ptr<Reactor> reactor = wanted == "portable" ? make_portable_reactor()
                                       : wanted == "epoll"  ? nullptr
                                                            : make_uring_reactor();
    return reactor ? std::move(reactor) : make_readiness_reactor();
}

} // namespace kneepoint
