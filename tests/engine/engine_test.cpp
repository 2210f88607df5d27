#include "core/demo/demo_server.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QNetworkProxy>

namespace kneepoint::test::engine_test {

class EngineTest : public QObject {
    Q_OBJECT

    Nginx nginx;

    static qsizetype connections_in(const QByteArrayList& log) {
        QSet<QByteArray> connections;
        for (const QByteArray& line : log) {
            connections.insert(line.split(' ').at(1));
        }
        return connections.size();
    }

private slots:
    void init() { nginx.take_log(); }

    void the_server_logs_exactly_what_was_sent() {
        Plan plan = plan_for(nginx.url(), "0:0,1:2000,1:0,1.5:0,1.5:1000,2:0");
        plan.threads = 3;
        set_spacing(plan, Spacing::Poisson);
        const SharedReport report = run(plan);
        QCOMPARE(report->run.totals.planned(), 1250);
        QCOMPARE(nginx.take_log().size(), report->run.totals.sent);
        QVERIFY(accounts_for_every_vu(report->run));
    }

    void connections_are_kept_alive_unless_the_plan_says_not() {
        Plan plan = one_after_another(nginx.url(), 40);
        run(plan);
        QCOMPARE(connections_in(nginx.take_log()), 1);
        plan.keep_alive = false;
        run(plan);
        QCOMPARE(connections_in(nginx.take_log()), 40);
    }

    void a_vu_takes_its_steps_in_order_and_ends_at_a_failure() {
        const ScriptedServer failing("HTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n");
        Plan plan = plan_for(nginx.url("/first"), "0:20,0.5:20");
        add_step(plan, {.url = failing.url()});
        add_step(plan, {.url = nginx.url("/never")});
        const SharedReport report = run(plan);
        QCOMPARE(outcomes_of(report->run, {false, 0}).ok(), 10);
        QCOMPARE(report->run.totals.completed_here.failures.of(http_cause(500)), 10);
        QVERIFY(!nginx.take_log().join().contains("/never"));
    }

    void certificates_are_verified_unless_the_plan_says_not() {
        const auto outcomes = [](const QString& url, const TlsOptions& tls) {
            Plan plan = plan_for(url, "0:10,0.5:10");
            plan.tls = tls;
            return run(plan)->run.totals.completed_here;
        };
        QCOMPARE(outcomes(nginx.tls_url(), {}).failures.of(Cause::Tls), 5);
        QCOMPARE(outcomes(nginx.tls_url(), {nginx.certificate()}).ok(), 5);
        QCOMPARE(outcomes(nginx.tls_url("127.0.0.1"), {nginx.certificate()}).failures.of(Cause::Tls), 5);
        QCOMPARE(outcomes(nginx.tls_url("127.0.0.1"), {.insecure = true}).ok(), 5);
        QCOMPARE(outcomes(nginx.url().replace("http", "https"), {}).failures.of(Cause::Tls), 5);
    }

    void a_proxy_setting_is_ignored() {
        // Qt obeys this one even on loopback, unlike http_proxy, unless a socket opts out.
        QNetworkProxy::setApplicationProxy({QNetworkProxy::HttpProxy, "127.0.0.1", free_port()});
        const auto restore = qScopeGuard([] { QNetworkProxy::setApplicationProxy(QNetworkProxy::NoProxy); });
        QCOMPARE(run(plan_for(nginx.url(), "0:10,0.5:10"))->run.totals.completed_here.ok(), 5);
    }

    void a_full_connection_cap_is_the_generators_limit() {
        const auto roomy = start_demo_server({.workers = 1000, .service_ms = 100}, 0).value();
        Plan plan = plan_for(roomy->url(), "0:0,3:400");
        plan.max_connections = 10;
        const SharedReport report = as_if_on_time(run(plan));
        QCOMPARE(key_of(report->verdict.kind), "generator_limited");
        QCOMPARE(report->run.totals.completed_here.failed(), 0);
        VERIFY_CONTAINS(report->wording.detail, "max_connections");
        QVERIFY(accounts_for_every_vu(report->run));
    }

    void an_impossible_rate_ends_and_blames_the_generator() {
        const SharedReport report = run(plan_for(nginx.url("/quiet"), "0:5000000,3:5000000"));
        QCOMPARE(report->run.totals.planned(), 15'000'000);
        QCOMPARE(key_of(report->verdict.kind), "generator_limited");
        QVERIFY(accounts_for_every_vu(report->run));
    }

    void stop_cuts_waiting_vus_short_and_does_not_count_them_as_errors() {
        const ScriptedServer silent([](Peer& peer) { peer.wait_for_close(); });
        Plan plan = plan_for(silent.url(), "0:20,600:20");
        plan.timeout_s = 600;
        StopFlag stop;
        const auto outcome = execute_run(
            plan, {}, stop, [&](const SharedReport& report) { stop = report->run.totals.sent >= 10; });
        const Run& stopped = outcome.value().report->run;
        QCOMPARE(stopped.info.state, RunState::Stopped);
        QCOMPARE(stopped.totals.completed_here.failures.of(Cause::Stopped), stopped.totals.sent);
        QVERIFY(!error_rate(0, stopped.totals.completed_here.failures));
        QVERIFY(accounts_for_every_vu(stopped));
    }

    void the_demo_server_queues_and_then_rejects() {
        const auto server = start_demo_server({.workers = 2, .service_ms = 400, .queue = 3}, 0).value();
        const Outcomes outcomes = run(plan_for(server->url(), "0:1000,0.01:1000"))->run.totals.completed_here;
        QCOMPARE(outcomes.ok(), 5);
        QCOMPARE(outcomes.failures.of(http_cause(503)), 5);
        QVERIFY(outcomes.ok_latency.min_ms() >= 400 && outcomes.ok_latency.max_ms() >= 1190);
    }

    void trying_once_shows_the_response_without_control_characters() {
        const ScriptedServer server(
            "HTTP/1.1 418 Teapot\r\nX-Kind: tea\r\nContent-Length: 7\r\n\r\n\x1b[2Jhot");
        const TriedRequest response = tried(plan_for(server.url(), "0:1,1:1"));
        VERIFY_CONTAINS(describe(response), "418 Teapot");
        VERIFY_CONTAINS(text_of(std::vector<TriedRequest>{response}), "X-Kind: tea");
        QVERIFY(text_of(std::vector<TriedRequest>{response}).endsWith("hot\n") &&
                !text_of(std::vector<TriedRequest>{response}).contains('\x1b'));
    }
};

KNEEPOINT_SUITE(EngineTest)

} // namespace kneepoint::test::engine_test

#include "engine_test.moc"
