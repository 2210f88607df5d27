#include "core/engine/run_vus.h"

#include "core/net/wait.h"

namespace kneepoint {
namespace {

class VuCounter final : public VuDriver::Owner {
public:
    void vu_ended(const VuEnd& vu) override {
        --under_way;
        failed = failed || !vu.ok;
    }

    void wake_by(Nanos time) override {
        const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
            std::clamp<Nanos>(time - link.now(), {}, std::chrono::hours(1)));
        if (!timer.isActive() || wait < timer.remainingTimeAsDuration()) {
            timer.start(wait);
        }
    }

    const RunLink link{Clock::now()};
    /// Only makes the thread's events return.
    QTimer timer;

    int under_way = 0;
    bool failed = false;
};

} // namespace

bool run_vus(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
             VuObserver& observer) {
    constexpr int max_at_once = 8;
    const QEventLoop gives_this_thread_events;
    Recorder recorder(0);
    VuCounter counter;
    counter.timer.setSingleShot(true);
    counter.timer.setTimerType(Qt::PreciseTimer);
    const RunLink& link = counter.link;
    VuDriver driver(compiled, 500, link, recorder, counter);
    driver.observe(observer);
    const auto advance = [&] {
        driver.poll(link.now());
        for (; !vus.empty() && counter.under_way < max_at_once && !counter.failed; vus = vus.subspan(1)) {
            VuStart next = vus.front();
            next.planned = link.now();
            ++counter.under_way;
            driver.start(next);
        }
        counter.wake_by(driver.next_deadline());
        return counter.failed || observer.has_seen_enough() || (counter.under_way == 0 && vus.empty());
    };
    return wait_until(advance, std::chrono::hours(24 * 7), stop) && !counter.failed;
}

} // namespace kneepoint
