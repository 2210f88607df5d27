#include "core/engine/walk.h"

#include "core/engine/wait.h"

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

bool walk(const Script& script, std::span<const VuStart> vus, const StopFlag& stop,
          const VuDriver::Observer& observer) {
    constexpr int most_at_once = 8;
    const QEventLoop gives_this_thread_events;
    const RunLink link(Clock::now());
    Ledger ledger(0);
    Walker walker;
    VuDriver driver(script, 500, link, ledger, walker);
    driver.observe(observer);
    const auto advance = [&] {
        driver.attend(link.now());
        for (; !vus.empty() && walker.under_way < most_at_once && !walker.failed; vus = vus.subspan(1)) {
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
