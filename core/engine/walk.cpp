#include "core/engine/walk.h"

#include "core/net/wait.h"

namespace kneepoint {
namespace {

class Walker final : public VuDriver::Owner {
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

bool walk(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
          const VuDriver::Observer& observer) {
    constexpr int max_at_once = 8;
    const QEventLoop gives_this_thread_events;
    const RunLink link(Clock::now());
    Recorder recorder(0);
    Walker walker;
    VuDriver driver(compiled, 500, link, recorder, walker);
    driver.observe(observer);
    const auto advance = [&] {
        driver.attend(link.now());
        for (; !vus.empty() && walker.under_way < max_at_once && !walker.failed; vus = vus.subspan(1)) {
            VuStart next = vus.front();
            next.planned = link.now();
            ++walker.under_way;
            driver.start(next);
        }
        return walker.failed || walker.under_way == 0;
    };
    return wait_until(advance, std::chrono::hours(24 * 7), stop) && !walker.failed;
}

} // namespace kneepoint
