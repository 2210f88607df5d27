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

    void wake_by(Nanos /*time*/) override {}

    int under_way = 0;
    bool failed = false;
};

} // namespace

bool run_vus(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
             const VuDriver::Observer& observer) {
    constexpr int max_at_once = 8;
    const QEventLoop gives_this_thread_events;
    const RunLink link(Clock::now());
    Recorder recorder(0);
    VuCounter counter;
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
        return counter.failed || counter.under_way == 0;
    };
    return wait_until(advance, std::chrono::hours(24 * 7), stop) && !counter.failed;
}

} // namespace kneepoint
