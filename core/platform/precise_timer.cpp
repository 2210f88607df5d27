#include "core/platform/precise_timer.h"

#include <sys/timerfd.h>
#include <unistd.h>

namespace kneepoint {

PreciseTimer::PreciseTimer(std::function<void()> on_due)
    : descriptor_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)),
      notifier_(descriptor_, QSocketNotifier::Read) {
    // Setting a timerfd clears it, which saves reading it on every turn.
    QObject::connect(&notifier_, &QSocketNotifier::activated, [this, on_due = std::move(on_due)] {
        set_again_ = false;
        on_due();
        if (!set_again_) {
            set(Nanos::zero());
        }
    });
}

PreciseTimer::~PreciseTimer() {
    notifier_.setEnabled(false);
    close(descriptor_);
}

void PreciseTimer::fire_at(Clock::time_point due) {
    set_again_ = true;
    set(std::max(Nanos(1), due.time_since_epoch()));
}

void PreciseTimer::set(Nanos since_epoch) const {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(since_epoch);
    const itimerspec time{{}, {seconds.count(), (since_epoch - seconds).count()}};
    timerfd_settime(descriptor_, TFD_TIMER_ABSTIME, &time, nullptr);
}

} // namespace kneepoint
