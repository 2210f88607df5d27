#include "core/import/jtl/jtl_import.h"
#include "core/report/report.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_server.h"

#include <QTemporaryDir>

#include <span>

namespace kneepoint::test::within_thresholds_test {

namespace {

/// 400 VU/s, and slower well before that.
const SimulatedServer uneven{.backends = {{4, 0.01}}, .service = SimulatedServer::Service::Exponential};

Plan judged(const QString& points, const QString& threshold) {
    Plan plan = plan_for("localhost", points);
    set_spacing(plan, Spacing::Poisson);
    plan.thresholds = {parse_threshold(threshold).value()};
    return plan;
}

WithinThresholds within(const SimulatedServer& server, const Plan& plan, int seed = 1) {
    return analyse(server.run(plan, seed))->within_thresholds.value();
}

/// The highest rate at which a long steady run meets the plan's threshold.
double steady_limit(const SimulatedServer& server, Plan plan) {
    double low = 0;
    double high = server.capacity(plan);
    for (int halving = 0; halving < 7; ++halving) {
        const double rate = std::midpoint(low, high);
        curve_of(plan.load) = Profile({{0, rate}, {200, rate}});
        (judge_thresholds(server.run(plan, 99), {}).front().passed == true ? low : high) = rate;
    }
    return low;
}

/// The median over several ramps, as a share of the steady limit.
double found_share(const SimulatedServer& server, const Plan& plan) {
    std::vector<double> rates;
    for (int seed = 1; seed <= 25; ++seed) {
        rates.push_back(within(server, plan, seed).rate.value_or(0));
    }
    std::ranges::sort(rates);
    const double truth = steady_limit(server, plan);
    qInfo("%s: %.0f to %.0f, median %.0f, against %.0f", qPrintable(text_of(plan.thresholds[0])),
          rates.front(), rates.back(), rates[12], truth);
    return rates[12] / truth;
}

/// A ramp may err further on the safe side.
bool is_close(double share) {
    return share >= 0.9 && share <= 1.05;
}

} // namespace

class WithinThresholdsTest : public QObject {
    Q_OBJECT

private slots:
    void a_ramp_agrees_with_steady_runs() {
        for (const char* threshold : {"p50_ms < 14", "p95_ms < 45", "p99_ms < 70", "mean_ms < 16"}) {
            QVERIFY(is_close(found_share(uneven, judged("0:0,120:500", threshold))));
        }
        SimulatedServer rejecting = uneven;
        rejecting.queue = 4;
        QVERIFY(is_close(found_share(rejecting, judged("0:0,120:500", "error_rate < 1%"))));
    }

    void a_later_step_is_credited_with_the_load_that_it_met() {
        SimulatedServer server = uneven;
        server.resources = {{.workers = 4}};
        server.steps = {{{}, 0.001}, {0, 0.01}};
        for (const char* scope : {"", " step Pay", " step *"}) {
            Plan plan = judged("0:0,120:500", QString("p95_ms < 45") + scope);
            repeat_first_step(plan, 2);
            request_at(plan, 0).think = {15, 15};
            step_at(plan, 1).name = "Pay";
            QVERIFY(is_close(found_share(server, plan)));
        }
    }

    void a_cold_start_and_one_stall_do_not_set_it_but_repeated_stalls_do() {
        const Plan plan = judged("0:50,120:500", "p99_ms < 70");
        SimulatedServer server = uneven;
        server.warm_at_s = 8;
        server.stall_at_s = 20;
        server.stall_for_s = 2;
        const WithinThresholds once = within(server, plan);
        QVERIFY2(once.rate > 250, qPrintable(describe(once, {})));
        VERIFY_CONTAINS(describe(once, {}), "outgrew");
        server.stall_every_s = 10;
        QVERIFY(within(server, plan).rate.value_or(0) < 170);
    }

    void the_backlog_of_a_spike_is_not_held_against_the_light_load_after_it() {
        const WithinThresholds found =
            within({}, judged("0:50,20:50,20:200,30:200,30:50,70:50", "p99_ms < 400"));
        VERIFY_NEAR(found.rate.value_or(0), 50.0, 3);
        VERIFY_NEAR(found.fails_at.value_or(0), 200.0, 0.01);
    }

    void it_is_never_above_what_the_server_keeps_up() {
        for (const char* points : {"0:0,40:200", "0:0,40:80"}) {
            const SharedReport report = analyse(SimulatedServer().run(judged(points, "p50_ms < 5000"), 1));
            const Verdict& verdict = report->verdict;
            QVERIFY(report->within_thresholds->rate > 60);
            QVERIFY(report->within_thresholds->rate <=
                    (verdict.breaking_point ? verdict.breaking_point->value : verdict.at_least));
        }
    }

    void a_limit_that_is_never_met_gives_no_rate() {
        const WithinThresholds found = within({}, judged("0:10,40:80", "p50_ms < 20"));
        QCOMPARE(found.rate, std::nullopt);
        VERIFY_CONTAINS(describe(found, {}), "missed even at");
    }

    void seconds_in_which_the_generator_was_the_limit_are_no_evidence() {
        Run measured = uneven.run(judged("0:0,100:500", "p95_ms < 45"), 1);
        for (Second& second : std::span(measured.series).subspan(40)) {
            second.health.stalled = 0.5;
        }
        const WithinThresholds found = analyse(measured)->within_thresholds.value();
        VERIFY_NEAR(found.rate.value_or(0), 190.0, 10);
        QCOMPARE(found.fails_at, std::nullopt);
    }

    void imported_results_give_it_also_for_a_threshold_that_is_added_later() {
        // One more sample a second each second, and each takes 2 ms for every sample a second.
        QByteArray text = "timeStamp,elapsed,label,success\n";
        for (int second = 1; second <= 100; ++second) {
            for (int i = 0; i < second; ++i) {
                text += QString("%1,%2,a,true\n")
                            .arg(1'700'000'000'000 + 1000LL * second + 1000 * i / second)
                            .arg(2 * second)
                            .toUtf8();
            }
        }
        const QTemporaryDir folder;
        const QString stored = folder.filePath("run");
        put_file(folder.filePath("a.jtl"), text);
        const std::vector thresholds{parse_threshold("p95_ms < 120").value()};
        const StopFlag never;
        VERIFY_OK(import_jtl(folder.filePath("a.jtl"), {.store_path = stored}, never));
        for (const Run& imported :
             {import_jtl(folder.filePath("a.jtl"), {.thresholds = thresholds}, never).value(),
              load_run(stored, thresholds).value()}) {
            const WithinThresholds found = within_thresholds(imported, {.at_least = 100}).value();
            VERIFY_NEAR(found.rate.value_or(0), 60.0, 0.5);
            VERIFY_NEAR(found.fails_at.value_or(0), 61.0, 0.5);
        }
    }
};

KNEEPOINT_SUITE(WithinThresholdsTest)

} // namespace kneepoint::test::within_thresholds_test

#include "within_thresholds_test.moc"
