#include "core/demo/demo_server.h"
#include "core/report/figures.h"
#include "core/report/summary_text.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"

namespace kneepoint::test::thresholds_test {

using namespace std::chrono_literals;

namespace {

SharedReport judged(Plan plan, const QStringList& lines) {
    for (const QString& line : lines) {
        plan.thresholds.push_back(parse_threshold(line).value());
    }
    return as_if_on_time(run(plan));
}

} // namespace

class ThresholdsTest : public QObject {
    Q_OBJECT

private slots:
    void quick_failures_do_not_help_a_latency_limit() {
        std::atomic<int> count = 0;
        const RecordingServer server([&](const QByteArray& request) {
            const bool succeeds = request.contains("/some") && ++count % 25 == 0;
            std::this_thread::sleep_for(succeeds ? 400ms : 0ms);
            return respond_with("", {}, succeeds ? 200 : 503);
        });
        const SharedReport some = judged(plan_for(server.url("/some"), "0:200,0.5:200"), {"p90_ms < 300"});
        QCOMPARE(some->thresholds[0].passed, false);
        QVERIFY(some->thresholds[0].value >= 398);
        VERIFY_CONTAINS(describe(some->thresholds[0]), "for those that succeeded");
        const SharedReport none = judged(plan_for(server.url("/none"), "0:200,0.5:200"), {"p90_ms < 300"});
        QCOMPARE(none->thresholds[0].passed, std::nullopt);
    }

    void a_steps_time_range_goes_by_planned_time() {
        const RecordingServer server([](const QByteArray& request) {
            const int vu = request.mid(request.indexOf('=') + 1, 3).split(' ').first().toInt();
            std::this_thread::sleep_for(request.contains("/pay") && vu > 20 && vu <= 30 ? 1000ms : 0ms);
            return ok_response;
        });
        const Plan plan =
            plan_of(R"({'requests': [{'name': 'Pay', 'url': '@/pay?vu=${vu}'}, {'url': '@/done'}],
                                      'profile': {'points': '0:40,2:40'}})",
                    server.url());
        const SharedReport report =
            judged(plan, {"p95_ms < 800 to 1 step Pay", "p95_ms < 800 from 1 step Pay"});
        QCOMPARE(report->thresholds[0].passed, false);
        // By the time of their ends, the ten slow ones would fall in the second range.
        QCOMPARE(report->run.watched[0].ok(), 40);
        QCOMPARE(report->run.watched[1].ok(), 40);
    }

    void every_request_is_judged_on_requests_and_not_on_their_sum() {
        const auto server = start_demo_server({.workers = 100, .service_ms = 200}, 0).value();
        Plan plan = plan_for(server->url(), "0:40,0.5:40");
        repeat_first_step(plan, 3);
        const SharedReport report = judged(plan, {"p50_ms < 500", "p50_ms < 500 step *"});
        QCOMPARE(report->thresholds[0].passed, false);
        QVERIFY(report->thresholds[1].passed.has_value() &&
                report->thresholds[1].value < report->thresholds[0].value);
        QCOMPARE(report->run.watched[1].ok(), 60);
        QCOMPARE(label_of(report->thresholds[1].threshold), "p50 latency of every request");
    }

    void dropped_vus_never_leave_an_error_rate_looking_fine() {
        std::atomic<int> count = 0;
        const ScriptedServer hangs_later([&](Peer& peer) {
            while (!peer.read_request().isEmpty() && ++count <= 50) {
                peer.write(ok_response);
            }
            peer.wait_for_close();
        });
        Plan plan = plan_for(hangs_later.url(), "0:100,2:100");
        plan.timeout_s = 1;
        plan.max_connections = 10;
        const SharedReport report = judged(plan, {"error_rate < 50%"});
        QVERIFY(report->run.totals.dropped.total() > 100);
        QVERIFY(report->thresholds[0].value < 0.5);
        VERIFY_CONTAINS(describe_doubt(report->thresholds[0]), "dropped");
        VERIFY_CONTAINS(summary_text(*report).simplified(), "that were dropped");
        VERIFY_CONTAINS(headline_figures(report->run).at(2).caption, "dropped");
    }

    void nearly_all_is_not_shown_as_all() {
        const Threshold threshold{"error_rate", 0.01};
        QCOMPARE(format_figure(threshold, 0.9996), "99.96%");
        QCOMPARE(format_figure(threshold, 0.999999999), "99.9999%");
        QCOMPARE(format_figure(threshold, 1), "100%");
    }

    void redirects_alone_test_nothing_unless_they_are_expected_or_followed() {
        const RecordingServer server([](const QByteArray& request) {
            return request.contains("/login") ? ok_response : respond_with("", "Location: /login\r\n", 302);
        });
        Plan plan = plan_for(server.url("/account"), "0:100,0.3:100");
        const SharedReport report = judged(plan, {"error_rate < 1%", "min_capacity > 1"});
        QVERIFY(only_redirected(report->run));
        QCOMPARE(report->thresholds[0].passed, std::nullopt);
        QCOMPARE(report->thresholds[1].passed, std::nullopt);
        QCOMPARE(report->within_thresholds->rate, std::nullopt);
        request_at(plan, 0).expect.status = {302};
        QVERIFY(!only_redirected(run(plan)->run));
        request_at(plan, 0).expect.status = {};
        plan.follow_redirects = true;
        QVERIFY(!only_redirected(run(plan)->run));
    }
};

KNEEPOINT_SUITE(ThresholdsTest)

} // namespace kneepoint::test::thresholds_test

#include "thresholds_test.moc"
