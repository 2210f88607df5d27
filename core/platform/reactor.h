#pragma once

#include "core/platform/socket.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>

namespace kneepoint {

/// One thread's sockets, timers and clock. Make, use and destroy it on that thread, and let it outlive them.
class Reactor {
public:
    /// Fires once, from `run_once`.
    class Timer {
    public:
        explicit Timer(Reactor& reactor) : reactor_(reactor) {}
        ~Timer() { cancel(); }
        Q_DISABLE_COPY_MOVE(Timer)

        /// Replaces any earlier time and act.
        void fire_at(Clock::time_point due, std::function<void()> act);
        void cancel();

    private:
        friend Reactor;

        Reactor& reactor_;
        std::function<void()> act_;
        std::optional<std::multimap<Clock::time_point, Timer*>::iterator> place_;
    };

    Reactor() = default;
    virtual ~Reactor() = default;
    Q_DISABLE_COPY_MOVE(Reactor)

    /// As `KNEEPOINT_REACTOR` has it.
    virtual const char* name() const = 0;
    virtual Clock::time_point now() const { return Clock::now(); }
    virtual std::unique_ptr<Socket> make_socket(Socket::Owner& owner) = 0;

    /// Sends what is queued, waits until something happens or `until` has come, and calls those whom it
    /// concerns.
    void run_once(Clock::time_point until);
    /// Sends what is queued now. Call it before work that may take long.
    virtual void flush() {}
    /// What had arrived by this time has been read. What came later may be waiting.
    Clock::time_point read_until() const { return read_until_; }

protected:
    struct Round {
        std::size_t events = 0;
        /// Unset if more may have been waiting.
        std::optional<Clock::time_point> read_until;
    };

    /// Does not wait unless `until` is after `now`.
    virtual Round handle_events(Clock::time_point now, Clock::time_point until) = 0;
    virtual std::size_t open_sockets() const = 0;

private:
    std::multimap<Clock::time_point, Timer*> timers_;
    Clock::time_point read_until_;
    Clock::time_point lap_began_;
    std::size_t events_in_lap_ = 0;
};

/// The cheapest that the system allows: `io_uring`, `epoll` or `portable`. The environment's
/// `KNEEPOINT_REACTOR` may name a later one of those.
std::unique_ptr<Reactor> make_reactor();
/// Null where the system has no io_uring, or forbids it.
std::unique_ptr<Reactor> make_uring_reactor();

} // namespace kneepoint
