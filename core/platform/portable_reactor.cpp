#include "core/platform/readiness_reactor.h"

#include <vector>

#include <poll.h>

namespace kneepoint {
namespace {

class PortableReactor final : public ReadinessReactor {
public:
    const char* name() const override { return "portable"; }

private:
    void change_watch(int descriptor, Watcher& watcher, Readiness interest) override {
        if (interest == Readiness()) {
            watchers_.erase(descriptor);
        } else {
            watchers_[descriptor] = &watcher;
        }
    }

    Round handle_events(Clock::time_point now, Clock::time_point until) override {
        polled_.clear();
        polled_by_.clear();
        for (const auto& [descriptor, watcher] : watchers_) {
            const auto [to_read, to_write] = watcher->interest;
            polled_.push_back(
                {descriptor, static_cast<short>((to_read ? POLLIN : 0) | (to_write ? POLLOUT : 0))});
            polled_by_.push_back(watcher);
        }
        const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
            std::clamp<Nanos>(until - now, {}, std::chrono::hours(1)));
        const int count = poll(polled_.data(), polled_.size(), static_cast<int>(wait.count()));
        if (count < 0) {
            return {};
        }
        for (std::size_t i = 0; i < polled_.size(); ++i) {
            if (const int events = polled_[i].revents; events != 0) {
                polled_by_[i]->on_ready({(events & ~POLLOUT) != 0, (events & ~POLLIN) != 0});
            }
        }
        return {static_cast<std::size_t>(count), count == 0 ? now + wait : now};
    }

    std::map<int, Watcher*> watchers_;
    std::vector<pollfd> polled_;
    std::vector<Watcher*> polled_by_;
};

} // namespace

std::unique_ptr<ReadinessReactor> make_portable_reactor() {
    return std::make_unique<PortableReactor>();
}

} // namespace kneepoint
