#pragma once

#include "core/base/stop_flag.h"
#include "core/base/time.h"

#include <QEventLoop>
#include <QTimer>

namespace kneepoint {

/// Runs this thread's events of Qt's until `done` holds. False if the time runs out or `stop` is set first.
template <typename Done>
bool wait_until(Done done, Nanos limit, const StopFlag& stop) {
    const Clock::time_point deadline = Clock::now() + limit;
    QEventLoop loop;
    QTimer wake_to_check;
    wake_to_check.start(20);
    while (!done() && !stop && Clock::now() < deadline) {
        loop.processEvents(QEventLoop::WaitForMoreEvents);
    }
    return done();
}

} // namespace kneepoint
