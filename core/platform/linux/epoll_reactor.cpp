#include "core/platform/readiness_reactor.h"

#include <array>
#include <span>

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

namespace kneepoint {
namespace {

/// Waits on a timerfd, because `epoll_wait` counts whole milliseconds.
class EpollReactor final : public ReadinessReactor {
public:
    EpollReactor() {
        epoll_event event{EPOLLIN | EPOLLET, {nullptr}};
        is_usable = epoll_ctl(epoll_, EPOLL_CTL_ADD, timer_, &event) == 0;
    }

    ~EpollReactor() override {
        close(timer_);
        close(epoll_);
    }

    const char* name() const override { return "epoll"; }

    bool is_usable;

private:
    void change_watch(int descriptor, Watcher& watcher, Readiness interest) override {
        epoll_event event{(interest.to_read ? EPOLLIN : 0U) | (interest.to_write ? EPOLLOUT : 0U),
                          {&watcher}};
        epoll_ctl(epoll_,
                  interest == Readiness()           ? EPOLL_CTL_DEL
                  : watcher.interest == Readiness() ? EPOLL_CTL_ADD
                                                    : EPOLL_CTL_MOD,
                  descriptor, &event);
    }

    Round handle_events(Clock::time_point now, Clock::time_point until) override {
        // A timer that is set for earlier only costs a round, which is less than setting it for every wait.
        if (until > now && until < timer_due_) {
            timer_due_ = until;
            const auto seconds = std::chrono::floor<std::chrono::seconds>(until.time_since_epoch());
            const itimerspec time{{}, {seconds.count(), Nanos(until.time_since_epoch() - seconds).count()}};
            timerfd_settime(timer_, TFD_TIMER_ABSTIME, &time, nullptr);
        }
        std::array<epoll_event, 256> events;
        const int count = epoll_wait(epoll_, events.data(), events.size(), until > now ? -1 : 0);
        if (count < 0) {
            return {};
        }
        Clock::time_point read_until = now;
        for (const epoll_event& event : std::span(events).first(count)) {
            if (event.data.ptr == nullptr) {
                read_until = std::max(now, std::exchange(timer_due_, Clock::time_point::max()));
            } else {
                static_cast<Watcher*>(event.data.ptr)
                    ->on_ready({(event.events & ~EPOLLOUT) != 0, (event.events & ~EPOLLIN) != 0});
            }
        }
        return {static_cast<std::size_t>(count),
                count < std::ssize(events) ? std::optional(read_until) : std::nullopt};
    }

    int epoll_ = epoll_create1(EPOLL_CLOEXEC);
    int timer_ = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    Clock::time_point timer_due_ = Clock::time_point::max();
};

} // namespace

std::unique_ptr<ReadinessReactor> make_readiness_reactor() {
    // It needs two descriptors, which a run may have used up.
    auto reactor = std::make_unique<EpollReactor>();
    return reactor->is_usable ? std::move(reactor) : make_portable_reactor();
}

} // namespace kneepoint
