#include "core/demo/demo_server.h"
#include "core/demo/service_queue.h"
#include "core/plan/plan_file.h"
#include "core/stats/descriptive.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_server.h"

#include <QJsonDocument>

namespace kneepoint::test::stress_kinds_test {

class StressKindsTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    QTemporaryDir folder;

    static Plan growing(const QString& url, const char* sizes, double rate) {
        return plan_with({{.method = "POST", .url = url}}, BodySizeLoad{profile(sizes), rate});
    }

    /// When the demo server ends each of so many requests that arrive together.
    static std::vector<double> ends_ms(const DemoSettings& settings, int requests) {
        ServiceQueue queue(settings);
        for (int i = 0; i < requests; ++i) {
            queue.admit({}, 0, {});
        }
        std::vector<double> ends;
        while (const auto due = queue.next_due()) {
            ends.insert(ends.end(), queue.finish_due_by(*due).size(), to_ms(due->time_since_epoch()));
        }
        return ends;
    }

private slots:
    void each_body_has_the_size_of_the_curve_and_stays_valid_json() {
        for (const char* text : {R"({"a": "${filler}", "b": 1})", R"({"b": 1})"}) {
            std::mutex mutex;
            std::vector<qsizetype> sizes;
            const ScriptedServer server([&](Peer& peer) {
                for (QByteArray request; !(request = peer.read_request()).isEmpty();
                     peer.write(ok_response)) {
                    const QByteArray body = request.mid(request.indexOf("\r\n\r\n") + 4);
                    const std::scoped_lock lock(mutex);
                    sizes.push_back(QJsonDocument::fromJson(body)["b"] == 1 ? body.size() : -1);
                }
            });
            Plan plan = growing(server.url(), "0:0,0.4:2MB", 10);
            request_at(plan, 0).body = TextBody{text};
            run(plan);
            const std::scoped_lock lock(mutex);
            std::ranges::sort(sizes);
            QCOMPARE(sizes, std::vector<qsizetype>({500'000, 1'000'000, 1'500'000, 2'000'000}));
        }
    }

    void a_large_body_goes_through_tls() {
        Plan plan = growing(nginx.tls_url("127.0.0.1"), "0:900kB,0.5:900kB", 10);
        plan.tls.insecure = true;
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 5);
    }

    void the_body_limit_of_nginx_is_found_in_bytes() {
        const SharedReport report = as_if_on_time(run(growing(nginx.url("/small"), "0:0,6:90kB", 50)));
        const Estimate size = report->verdict.breaking_size.value();
        QVERIFY2(size.low <= 50'000 && 50'000 <= size.high && size.high < 52'000,
                 qPrintable(report->wording.whole()));
        QVERIFY(!report->verdict.breaking_point);
        VERIFY_CONTAINS(as_if_on_time(run(growing(nginx.url("/small"), "0:0,3:40kB", 50)))->wording.headline,
                        "not reached");
    }

    void work_that_grows_with_the_body_breaks_where_it_fills_the_workers() {
        // Two workers at 50 VU/s have 40 ms for each: 10 ms, and 30 ms for 60 kB.
        const SimulatedServer server{.backends = {{2, 0.01}}, .queue = 1000, .s_per_mb = 0.5};
        const SharedReport report = analyse(server.run(growing("localhost", "0:0,14:120kB", 50), 0));
        VERIFY_NEAR(report->verdict.breaking_size.value().value, 60'000.0, 6000);
    }

    void the_demo_server_takes_longer_for_a_larger_body() {
        const auto server = start_demo_server({.service_ms = 10, .ms_per_mb = 500}, 0).value();
        QVERIFY(run(growing(server->url(), "0:400kB,0.2:400kB", 10))
                    ->run.totals.completed_here.ok_latency.min_ms() >= 210);
    }

    void commands_run_only_where_allowed_and_through_no_shell() {
        Plan plan = plan_for(nginx.url(), "0:20,60:20");
        plan.events = {{0.2, "", {"touch", folder.filePath("a b; $HOME")}},
                       {0.3, "", {"false"}},
                       {0.4, "", {"sleep", "600"}}};
        VERIFY_CONTAINS(fault_of(execute_run(plan, {}, StopFlag())), "--allow-commands");
        QVERIFY(QDir(folder.path()).isEmpty());
        StopFlag stop;
        const auto outcome = execute_run(plan, {.store_path = folder.filePath("run"), .allow_commands = true},
                                         stop, [&](const SharedReport& report) {
                                             stop = report->run.info.observed_s >= 1 &&
                                                    !report->events.at(1).fault.isEmpty() &&
                                                    QFile::exists(folder.filePath("a b; $HOME"));
                                         });
        VERIFY_OK(outcome);
        QVERIFY(QFile::exists(folder.filePath("a b; $HOME")));
        const SharedReport stored = analyse(load_run(folder.filePath("run")).value());
        QCOMPARE(stored->events.at(0).fault, "");
        VERIFY_CONTAINS(stored->events.at(1).fault, "status 1");
        VERIFY_CONTAINS(stored->events.at(2).fault, "ended with the run");
    }

    void a_bad_event_or_body_is_refused() {
        Plan plan = plan_for(nginx.url(), "0:20,1:20");
        plan.events = {{0.5, "", {"no such program"}}};
        VERIFY_CONTAINS(fault_of(execute_run(plan, {.allow_commands = true}, StopFlag())), "cannot be found");
        plan.events = {{5, "late"}};
        VERIFY_CONTAINS(fault_of(check_plan(plan)), "outside the profile");
        plan = growing(nginx.url(), "0:0,5:1k", 5);
        request_at(plan, 0).method = "GET";
        VERIFY_CONTAINS(fault_of(check_plan(plan)), "no body");
    }

    void both_survive_the_plan_file() {
        Plan plan = growing("localhost", "0:0,5:64KiB", 2.5);
        plan.events = {{1, "mark"}, {2, "", {"echo", "a \"b\"", "c"}}};
        QCOMPARE(plan_from_json(plan_to_json(plan, {}), {}).value(), plan);
        QCOMPARE(curve_of(plan.load).peak(), 65'536);
        QCOMPARE(QProcess::splitCommand(command_line(plan.events[1].command)), plan.events[1].command);
    }

    void the_demo_server_limits_scatters_and_collapses() {
        const auto outcomes = [](const DemoSettings& settings, const char* points) {
            return run(plan_for(start_demo_server(settings, 0).value()->url(), points))
                ->run.totals.completed_here;
        };
        QCOMPARE(outcomes({.limit_per_s = 0.01, .burst = 7}, "0:100,0.2:100").failures.of(http_cause(429)),
                 13);
        const std::vector<double> random =
            ends_ms({.workers = 1000, .service_ms = 100, .service = ServiceTimes::Random}, 1000);
        QVERIFY(quantile(random, 0.9) > 2 * quantile(random, 0.5));
        // Ten at once take 100 ms in all, and 460 ms where each waiting one adds the whole service time.
        VERIFY_NEAR(ends_ms({.workers = 1, .service_ms = 10, .slowdown = 1}, 10).back(), 460.0, 1e-3);
    }
};

KNEEPOINT_SUITE(StressKindsTest)

} // namespace kneepoint::test::stress_kinds_test

#include "stress_kinds_test.moc"
