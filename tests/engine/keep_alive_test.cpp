#include "core/net/idle_closes.h"
#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"

#include <QThread>

#include <sys/socket.h>

namespace kneepoint::test::keep_alive_test {

class KeepAliveTest : public QObject {
    Q_OBJECT

    static Interval totals_of(const ScriptedServer& server, const char* method, int vus) {
        Plan plan = one_after_another(server.url(), vus);
        request_at(plan, 0).method = method;
        return run(plan)->run.totals;
    }

private slots:
    void a_request_that_was_read_and_dropped_is_a_failure_data() {
        QTest::addColumn<QByteArray>("method");
        QTest::addColumn<bool>("resets");
        QTest::newRow("GET, closed") << QByteArray("GET") << false;
        QTest::newRow("DELETE, reset") << QByteArray("DELETE") << true;
        QTest::newRow("POST, closed") << QByteArray("POST") << false;
    }

    void a_request_that_was_read_and_dropped_is_a_failure() {
        QFETCH(QByteArray, method);
        QFETCH(bool, resets);
        std::atomic<int> read = 0;
        const ScriptedServer server([&](Peer& peer) {
            while (!peer.read_request().isEmpty() && ++read % 5 != 0) {
                peer.write(ok_response);
            }
            if (resets) {
                peer.abort();
            }
        });
        const Interval totals = totals_of(server, method, 100);
        QCOMPARE(read, 100);
        QCOMPARE(totals.completed_here.failures.of(Cause::Reset), 20);
        QCOMPARE(totals.resent, 0);
    }

    void a_server_that_closes_after_every_response_fails_nothing_data() {
        QTest::addColumn<int>("lingers_ms");
        QTest::addColumn<bool>("shuts_down");
        QTest::newRow("at once") << 0 << false;
        QTest::newRow("with the next request unread") << 50 << false;
        QTest::newRow("after a shutdown, as llama.cpp does") << 50 << true;
    }

    void a_server_that_closes_after_every_response_fails_nothing() {
        QFETCH(int, lingers_ms);
        QFETCH(bool, shuts_down);
        std::atomic<int> read = 0;
        const ScriptedServer server([&](Peer& peer) {
            read += peer.read_request().isEmpty() ? 0 : 1;
            peer.write(respond_with("ok", "Keep-Alive: timeout=5\r\n"));
            peer.has_input_within(std::chrono::milliseconds(lingers_ms));
            if (shuts_down) {
                shutdown(peer.socket(), SHUT_RDWR);
            }
        });
        const Interval totals = totals_of(server, "POST", 50);
        QCOMPARE(totals.completed_here.ok(), 50);
        QCOMPARE(read, 50);
        QVERIFY(totals.resent < 10);
    }

    void a_step_whose_connections_are_closed_does_not_end_the_reuse_of_others() {
        std::atomic<int> connections = 0;
        const ScriptedServer server([&](Peer& peer) {
            ++connections;
            for (QByteArray request = "GET /";
                 request.startsWith("GET") && !(request = peer.read_request()).isEmpty();) {
                peer.write(ok_response);
            }
        });
        const Interval totals =
            run(plan_of(R"({'scenarios': [{'loops': 30, 'profile': {'unit': 'users', 'points': '0:1,3600:1'},
            'requests': [{'url': '@a'}, {'url': '@b'}, {'method': 'POST', 'url': '@stream'}]}]})",
                        server.url()))
                ->run.totals;
        QCOMPARE(totals.completed_here.ok(), 30);
        QCOMPARE(connections, 30);
    }

    void only_a_loss_at_the_servers_idle_timeout_is_a_race() {
        using namespace std::chrono_literals;
        IdleCloses closes;
        closes.note_survival(0, 1s);
        QCOMPARE(closes.judge(0, {Closure::Orderly, true, 5s, 1ms}), Retry::No);
        QCOMPARE(closes.judge(0, {Closure::Reset, true, 1s, 1ms}), Retry::No);
        QCOMPARE(closes.judge(0, {Closure::Orderly, false, 5s, 1ms}), Retry::Unprocessed);
        // That close has shown the timeout.
        QCOMPARE(closes.judge(0, {Closure::Orderly, true, 5s, 1ms}), Retry::IfIdempotent);
        QCOMPARE(closes.judge(0, {Closure::Reset, true, 5s, 1ms}), Retry::Unprocessed);
        QCOMPARE(closes.judge(0, {Closure::Orderly, true, 2s, 1ms}), Retry::No);
        QCOMPARE(closes.judge(0, {Closure::Orderly, true, 5s, 3s}), Retry::No);
        closes.note_survival(0, 6s);
        QCOMPARE(closes.judge(0, {Closure::Orderly, true, 5s, 1ms}), Retry::No);
    }

    void a_connection_for_each_vu_leaves_no_port_waiting() {
        const ScriptedServer server(ok_response);
        Plan plan = one_after_another(server.url(), 50);
        plan.connection_per_vu = true;
        QCOMPARE(run(plan)->run.totals.connect_time.count(), 50);
        const QByteArray to_server_in_time_wait =
            ':' + QByteArray::number(QUrl(server.url()).port(), 16).toUpper() + " 06 ";
        QCOMPARE(read_file("/proc/net/tcp").count(to_server_in_time_wait), 0);
    }

    void a_vu_that_has_sent_a_request_counts_as_sent() {
        const RecordingServer server([](const QByteArray& request) {
            QThread::msleep(request.startsWith("GET /b") ? 1000 : 0);
            return ok_response;
        });
        const SharedReport report = run(plan_of(R"({'max_connections': 3, 'profile': {'points': '0:20,1:20'},
            'requests': [{'url': '@/a', 'think_s': 0.3}, {'url': '@/b'}], 'thresholds': {'error_rate': 0.5}})",
                                                server.url()));
        const QJsonObject summary = summary_json(*report);
        QCOMPARE(summary["sent"].toInt(), server.requests("GET /a").size());
        QCOMPARE(summary["steps"][1]["sent"].toInt(), server.requests("GET /b").size());
        QVERIFY(summary["errors"]["connection_cap"].toInt() > 0);
        QCOMPARE(summary["error_rate"], 0);
        QVERIFY(summary["generator_limited"].toBool() && summary["thresholds"][0]["passed"].isNull());
        QVERIFY(accounts_for_every_vu(report->run));
    }
};

KNEEPOINT_SUITE(KeepAliveTest)

} // namespace kneepoint::test::keep_alive_test

#include "keep_alive_test.moc"
