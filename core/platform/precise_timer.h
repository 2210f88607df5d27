#pragma once

#include "core/base/time.h"

#include <QSocketNotifier>

#include <functional>

namespace kneepoint {

/// A single-shot timer with microsecond precision, where QTimer counts whole milliseconds.
class PreciseTimer {
public:
    explicit PreciseTimer(std::function<void()> on_due);
    ~PreciseTimer();
    Q_DISABLE_COPY_MOVE(PreciseTimer)

    /// Replaces any earlier time. A time in the past fires on the loop's next turn.
    void fire_at(Clock::time_point due);

private:
    void set(Nanos since_epoch) const;

    int descriptor_;
    QSocketNotifier notifier_;
    bool set_again_ = false;
};

} // namespace kneepoint
