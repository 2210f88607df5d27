#include "core/platform/precise_timer.h"

#include <QSocketNotifier>

#include <sys/timerfd.h>
#include <unistd.h>

namespace kneepoint {
namespace {

class DescriptorTimer final : public PreciseTimer {
public:
    explicit DescriptorTimer(std::function<void()> on_due)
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

    ~DescriptorTimer() override {
        notifier_.setEnabled(false);
        close(descriptor_);
    }

    Q_DISABLE_COPY_MOVE(DescriptorTimer)

    void fire_at(Clock::time_point due) override {
        set_again_ = true;
        set(std::max(Nanos(1), due.time_since_epoch()));
    }

private:
    void set(Nanos since_epoch) const {
        const auto seconds = std::chrono::floor<std::chrono::seconds>(since_epoch);
        const itimerspec time{{}, {seconds.count(), (since_epoch - seconds).count()}};
        timerfd_settime(descriptor_, TFD_TIMER_ABSTIME, &time, nullptr);
    }

    int descriptor_;
    QSocketNotifier notifier_;
    bool set_again_ = false;
};

} // namespace

std::unique_ptr<PreciseTimer> make_precise_timer(std::function<void()> on_due) {
    return std::make_unique<DescriptorTimer>(std::move(on_due));
}

} // namespace kneepoint
