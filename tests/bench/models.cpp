#include "core/base/format.h"
#include "core/stats/descriptive.h"
#include "core/store/run_file.h"
#include "tests/bench/benchmarks.h"
#include "tests/support/accuracy.h"
#include "tests/support/checks.h"
#include "tests/support/random_case.h"
#include "tests/window_driver/window_driver.h"

namespace kneepoint::bench {

using namespace test;

namespace {

QString percent(double fraction) {
    return QString::number(100 * fraction, 'f', 1) + '%';
}

double milliseconds_for(const std::function<void()>& work) {
    const Clock::time_point began = Clock::now();
    work();
    return to_ms(Clock::now() - began);
}

/// On seeds that no test uses.
void report_random_cases() {
    constexpr double far = 0.05;
    std::vector<double> errors;
    int overloads = 0;
    int held = 0;
    int too_high = 0;
    int too_low = 0;
    int light = 0;
    int false_points = 0;
    double highest = 0;
    for (std::uint64_t seed = 30'000; seed < 30'600; ++seed) {
        const RandomCase drawn = random_case(seed);
        const auto point = analyse(drawn.run())->verdict.breaking_point;
        ++(drawn.overloads ? overloads : light);
        false_points += point && !drawn.overloads ? 1 : 0;
        if (point && drawn.overloads) {
            const double error = point->value / drawn.capacity - 1;
            errors.push_back(std::abs(error));
            highest = std::max(highest, error);
            held += point->low <= drawn.capacity && drawn.capacity <= point->high ? 1 : 0;
            too_high += error > far ? 1 : 0;
            too_low += error < -far ? 1 : 0;
        }
    }
    report("Random cases: overloads with a breaking point",
           QString("%1 of %2").arg(errors.size()).arg(overloads));
    report("  error: median, p90", percent(median(errors)) + ", " + percent(quantile(errors, 0.9)));
    report("  intervals that hold", QString::number(held));
    report("  over 5% too low; too high, and the highest",
           QString("%1; %2, %3").arg(too_low).arg(too_high).arg(percent(highest)));
    report("  light loads with a breaking point", QString("%1 of %2").arg(false_points).arg(light));
}

} // namespace

void models() {
    for (const ServerKind kind : {ServerKind::Random, ServerKind::Collapse}) {
        const Run hour = server_of(kind, 500, 1).run(plan_for("localhost", "0:0,3600:1000"), 1);
        report("Judging and fitting one hour: " + name_of(kind),
               format_latency(milliseconds_for([&] { analyse(hour); })));
    }

    WindowDriver user;
    user.workspace().start_anew(plan_for(request_at(user.plan(), 0).url, "0:0,8:800"), "Benchmark");
    user.click("run");
    user.wait_until_idle();
    user.go_to({"Design"});
    user.type("length", "60");
    user.click("trapezoid");
    user.mouse_down({18, 800});
    std::vector<double> frames_ms;
    for (int step = 0; step < 200; ++step) {
        const QPoint place = user.pixel_of({10 + step % 50 * 0.5, 300.0 + step * 3});
        frames_ms.push_back(milliseconds_for([&] {
            QTest::mouseMove(user.window().windowHandle(), place);
            // The plots draw on one turn of the loop, and reach the screen on the next.
            QCoreApplication::processEvents();
            QCoreApplication::processEvents();
        }));
    }
    user.mouse_up();
    report("From a mouse move to a redrawn prediction",
           format_latency(median(frames_ms)) + ", p90 " + format_latency(quantile(frames_ms, 0.9)));
}

void accuracy() {
    constexpr int seeds = 120;
    report_random_cases();
    for (const ServerKind kind : server_kinds) {
        for (const double capacity : {100, 1000}) {
            QStringList cells;
            for (const LoadShape shape :
                 {LoadShape::Ramp, LoadShape::Steps, LoadShape::Trapezoid, LoadShape::Spike}) {
                const CapacityAccuracy found = capacity_accuracy(kind, capacity, shape, seeds);
                cells << QString("%1 %2 (%3)")
                             .arg(name_of(shape), percent(found.p90_error))
                             .arg(std::round(100 * found.coverage));
            }
            const auto errors = prediction_errors(kind, capacity);
            report(QString("%1, q = %2: p90 error (coverage)").arg(name_of(kind)).arg(capacity),
                   cells.join(", "));
            report("  p90 prediction error",
                   QString("chosen %1, saturation %2, impulse %3, lti %4; a rerun %5")
                       .arg(percent(errors.at(nullptr)), percent(errors.at(find_model("saturation"))),
                            percent(errors.at(find_model("impulse"))), percent(errors.at(find_model("lti"))),
                            percent(rerun_error(kind, capacity))));
            report("  reached at 0.7 q: clean, errors, a stall; 1.25 q",
                   QStringList{percent(share_reached({kind}, capacity, 0.7)),
                               percent(share_reached({kind}, capacity, 0.7, add_errors)),
                               percent(share_reached({kind}, capacity, 0.7, add_stall)),
                               percent(share_reached({kind}, capacity, 1.25))}
                       .join(", "));
            report("  linearity misjudged at 0.5 q, 1.5 q",
                   percent(share_misjudged({kind}, capacity, 0.5, true)) + ", " +
                       percent(share_misjudged({kind}, capacity, 1.5, false)));
        }
    }
}

} // namespace kneepoint::bench
