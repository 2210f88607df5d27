// Portable replacements for what linux/ provides, using only Qt and POSIX.

#include "core/platform/event_dispatcher.h"
#include "core/platform/precise_timer.h"
#include "core/platform/system.h"

#include <QDir>
#include <QEventLoop>
#include <QTimer>

namespace kneepoint {
namespace {

class MillisecondTimer final : public PreciseTimer {
public:
    explicit MillisecondTimer(std::function<void()> on_due) {
        timer_.setSingleShot(true);
        timer_.setTimerType(Qt::PreciseTimer);
        timer_.callOnTimeout(std::move(on_due));
    }

    void fire_at(Clock::time_point due) override {
        timer_.start(
            std::chrono::ceil<std::chrono::milliseconds>(std::max(Nanos::zero(), due - Clock::now())));
    }

private:
    QTimer timer_;
};

} // namespace

std::unique_ptr<PreciseTimer> make_precise_timer(std::function<void()> on_due) {
    return std::make_unique<MillisecondTimer>(std::move(on_due));
}

std::jthread start_socket_thread(const char* /*name*/, std::function<void()> body) {
    return std::jthread([body = std::move(body)] {
        const QEventLoop gives_this_thread_events;
        body();
    });
}

std::int64_t open_descriptors() {
    return QDir("/dev/fd")
        .entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot, QDir::NoSort)
        .size();
}

std::int64_t local_ports() {
    // The dynamic range of RFC 6335.
    return 65536 - 49152;
}

ThreadClock::ThreadClock() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): on Linux it reads its file.
ThreadTime ThreadClock::read() {
    return {thread_cpu_time()};
}

} // namespace kneepoint
