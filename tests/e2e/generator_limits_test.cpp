#include "core/analysis/generator_limits.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

namespace kneepoint::test::generator_limits_test {

using namespace std::chrono_literals;

namespace {

/// A response that is quick to send, and a pattern that is slow to find in it.
const QByteArray long_response = respond_with(QByteArray(4000, 'a') + " aab");
const QString slow_pattern = "(?:a|c)*?a{0,3}b";

} // namespace

class GeneratorLimitsTest : public QObject {
    Q_OBJECT

private slots:
    void a_pause_is_marked_in_every_second_and_times_nothing_out() {
        const QTemporaryDir folder;
        const DemoProcess server({"--workers", "100", "--service-ms", "200"});
        Program running({"run", server.url(), "--unit", "users", "--profile", "0:20,6:20", "--timeout", "1",
                         "--out", folder.filePath("run")});
        QVERIFY(QTest::qWaitFor(
            [&] {
                const auto entry = read_run_entry(folder.filePath("run"));
                return entry && entry->info.observed_s >= 1;
            },
            hang_ms));
        running.signal(SIGSTOP);
        QTest::qWait(3000);
        running.signal(SIGCONT);
        running.wait();
        const Run measured = load_run(folder.filePath("run")).value();
        QCOMPARE(measured.totals.completed_here.failed(), 0);
        QVERIFY(measured.totals.workers.at(0).stalled > 2800ms);
        const auto limits = generator_limits(measured);
        QVERIFY(std::ranges::search_n(limits, 4, Drop::Late).size() == 4);
    }

    void a_request_that_began_before_a_pause_still_times_out_after_it() {
        std::atomic<int> arrived = 0;
        const ScriptedServer hung([&](Peer& peer) {
            arrived += peer.read_request().isEmpty() ? 0 : 1;
            peer.wait_for_close();
        });
        Program running({"run", hung.url(), "--profile", "0:20,0.5:20", "--timeout", "1.5", "--json"});
        QTRY_COMPARE(arrived.load(), 10);
        running.signal(SIGSTOP);
        QTest::qWait(1000);
        running.signal(SIGCONT);
        const QJsonValue summary = running.wait().json();
        QCOMPARE(summary["errors"]["timeout"], 10);
    }

    void a_slow_server_at_the_connection_cap_is_our_limit_and_a_hung_one_is_not() {
        const DemoProcess slow({"--workers", "1000", "--service-ms", "600"});
        const ScriptedServer hung([](Peer& peer) { peer.wait_for_close(); });
        const auto capped_seconds = [](const QString& url, double timeout_s) {
            Plan plan = plan_for(url, "0:100,2:100");
            plan.max_connections = 20;
            plan.timeout_s = timeout_s;
            const SharedReport report = run(plan);
            return report->run.totals.dropped.total() > 0
                       ? std::ranges::count(generator_limits(report->run), Drop::ConnectionCap)
                       : -1;
        };
        QCOMPARE(capped_seconds(slow.url(), 60), 2);
        QCOMPARE(capped_seconds(hung.url(), 1), 0);
    }

    void time_spent_on_checks_is_no_part_of_latency() {
        const ScriptedServer server(long_response);
        Plan plan = plan_for(server.url(), "0:1,1:1");
        plan.load = UserLoad{curve_of(plan.load)};
        request_at(plan, 0).expect.matches = {slow_pattern};
        repeat_first_step(plan, 2);
        const Run measured = run(plan)->run;
        QCOMPARE(measured.totals.completed_here.failed(), 0);
        // Were checks counted, latencies would fill the one user's time, and even the least would hold a
        // check.
        const double vu_ms = 1000 * measured.info.observed_s / static_cast<double>(measured.totals.sent);
        QVERIFY(measured.totals.completed_here.ok_latency.min_ms() < vu_ms / 3);
        QVERIFY(outcomes_of(measured, {false, 1}).ok_latency.min_ms() < vu_ms / 6);
        QCOMPARE(measured.totals.held_up, 0);
    }

    void checks_that_hold_up_other_vus_are_our_limit() {
        const ScriptedServer server(long_response);
        // Five VUs at once, whose responses are checked one after another.
        Plan plan = plan_for(server.url(), "0:5000,0.001:5000,0.001:0,1:0");
        plan.threads = 1;
        request_at(plan, 0).expect.matches = {slow_pattern};
        const Run measured = run(plan)->run;
        QCOMPARE(measured.totals.completed_here.ok(), 5);
        QVERIFY(measured.totals.held_up >= 3);
        QCOMPARE(generator_limits(measured).at(0), Drop::Late);
    }
};

KNEEPOINT_SUITE(GeneratorLimitsTest)

} // namespace kneepoint::test::generator_limits_test

#include "generator_limits_test.moc"
