#include "core/base/format.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/ui/window_driver.h"

#include <QTimer>

namespace kneepoint::bench {

void window() {
    const test::Nginx nginx;
    test::WindowDriver user;
    Plan plan = test::plan_for(nginx.url("/quiet"), "0:50000,15:50000");
    plan.threads = 1;
    user.workspace().start_anew(plan, "Benchmark");
    user.click("run");

    // The gaps between the ticks of a 1 ms timer are how long a click would have had to wait.
    std::vector<double> gaps_ms;
    Clock::time_point last = Clock::now();
    QEventLoop loop;
    QTimer tick;
    tick.setTimerType(Qt::PreciseTimer);
    tick.callOnTimeout([&] {
        const Clock::time_point now = Clock::now();
        gaps_ms.push_back(to_ms(now - std::exchange(last, now)));
        if (!user.workspace().is_busy()) {
            loop.quit();
        }
    });
    tick.start(1);
    loop.exec();

    const Run& run = user.workspace().scene().report->run;
    report("The window, asked for 50,000 VU/s",
           format_number(run.totals.completed_here.ok() / run.info.duration_s) + " ok/s");
    report("  dropped or failed, of 750,000",
           format_count(run.totals.planned() - run.totals.completed_here.ok()));
    report("  wait for input, p99", format_latency(quantile(gaps_ms, 0.99)));
    report("  wait for input, longest", format_latency(quantile(gaps_ms, 1)));
}

} // namespace kneepoint::bench
