#include "core/base/format.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/support/checks.h"
#include "tests/support/plans.h"
#include "tests/support/servers.h"
#include "tests/window_driver/window_driver.h"

#include <QTimer>

namespace kneepoint::bench {

void window() {
    const test::Nginx nginx;
    test::WindowDriver user;
    Plan plan = test::plan_for(nginx.url("/quiet"), "0:64,8:64");
    plan.load = UserLoad{curve_of(plan.load)};
    plan.threads = 1;
    Rounds found;
    std::vector<double> gaps_ms;
    for (int round = 0; round < 12; ++round) {
        found.add("terminal", measure_kneepoint({"run", nginx.url("/quiet"), "--unit", "users", "--threads",
                                                 "1", "--profile", "0:64,8:64"})
                                  .ended.json()["vus_per_s"]
                                  .toDouble());
        user.workspace().start_anew(plan, "Benchmark");
        user.click("run");
        // The gaps between the ticks of a 1 ms timer are how long a click would have had to wait.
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
        found.add("window", run.totals.completed_here.ok() / run.info.duration_s);
    }
    report("64 users flat out, on the command line", found.spread("terminal", " VU/s"));
    report("  in the window", found.spread("window", " VU/s") + "; " + found.ratio("window", "terminal"));
    report("  wait for input, p99 and longest",
           format_latency(quantile(gaps_ms, 0.99)) + ", " + format_latency(quantile(gaps_ms, 1)));
}

void editing() {
    test::WindowDriver user;
    Plan plan = user.plan();
    test::repeat_first_step(plan, 1000);
    user.workspace().start_anew(plan, "Benchmark");
    user.go_to({"Requests"});
    const auto measure = [&](const QString& gesture, const char* field, QKeyCombination keys) {
        user.click(field);
        std::vector<double> times_ms;
        for (int turn = 0; turn < 40; ++turn) {
            const Clock::time_point began = Clock::now();
            QTest::keyClick(user.window().windowHandle(), keys.key(), keys.keyboardModifiers());
            QCoreApplication::processEvents();
            QCoreApplication::processEvents();
            times_ms.push_back(to_ms(Clock::now() - began));
        }
        report("1,000 steps: " + gesture,
               format_latency(median(times_ms)) + ", longest " + format_latency(quantile(times_ms, 1)));
    };
    measure("choosing the next", "step_tree", Qt::Key_Down);
    measure("a key in a name", "name", Qt::Key_A);
    measure("a key in a query", "query_0_1", Qt::Key_A);
    measure("moving one", "step_tree", Qt::CTRL | Qt::Key_Down);
    measure("undoing that", "step_tree", Qt::CTRL | Qt::Key_Z);
}

} // namespace kneepoint::bench
