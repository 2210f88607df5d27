#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonDocument>
#include <QSemaphore>
#include <QThread>

namespace kneepoint::test::odd_servers_test {

class OddServersTest : public QObject {
    Q_OBJECT

    /// Five VUs, far enough apart to share one connection.
    static Plan five(const QString& url, const QString& method = "GET") {
        Plan plan = plan_for(url, "0:25,0.2:25");
        request_at(plan, 0).method = method;
        return plan;
    }

    static QString outcome_of(const Plan& plan) {
        const SharedReport report = run(plan);
        const Outcomes& outcomes = report->run.totals.completed_here;
        QStringList kinds;
        if (outcomes.ok() > 0) {
            kinds << "ok";
        }
        for (const auto& entry : outcomes.failures.entries()) {
            kinds << key_of(entry.first);
        }
        return accounts_for_every_vu(report->run) ? kinds.join('+') : "miscounted";
    }

    static QByteArray request_sent_for(const std::function<void(Request&)>& change) {
        const ScriptedServer echo(
            [](Peer& peer) { peer.write("HTTP/1.1 200 OK\r\n\r\n" + peer.read_request()); });
        Plan plan = five(echo.url(""));
        change(request_at(plan, 0));
        return tried(plan).content.body;
    }

private slots:
    void each_kind_of_response_is_judged_rightly_data() {
        QTest::addColumn<QString>("method");
        QTest::addColumn<QByteArray>("response");
        QTest::addColumn<bool>("closes");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const QByteArray& response, bool closes, const char* expected,
                            const char* method = "GET") {
            QTest::newRow(name) << method << response << closes << expected;
        };
        add("HEAD with a length", "HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n", false, "ok", "HEAD");
        add("304 with a length", "HTTP/1.1 304 Not Modified\r\nContent-Length: 50\r\n\r\n", false, "ok");
        add("ends at close", "HTTP/1.1 200 OK\r\n\r\nbody", true, "ok");
        add("closes when idle", ok_response, true, "ok");
        add("Connection: close", "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", true,
            "ok", "POST");
        add("HTTP/1.0", "HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n", true, "ok", "POST");
        add("interim responses",
            "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 404 "
            "No\r\nContent-Length: 0\r\n\r\n",
            false, "http_404");
        add("30 KB of headers",
            "HTTP/1.1 200 OK\r\nX: " + QByteArray(30'000, 'x') + "\r\nContent-Length: 0\r\n\r\n", false,
            "ok");
        add("short body", "HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\nshort", true, "reset");
        add("not HTTP", "SSH-2.0-OpenSSH\r\n\r\n", false, "protocol");
        add("two responses", ok_response + "HTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n", false, "ok");
    }

    void each_kind_of_response_is_judged_rightly() {
        QFETCH(QString, method);
        QFETCH(QByteArray, response);
        QFETCH(bool, closes);
        const ScriptedServer server(response, closes);
        QTEST(outcome_of(five(server.url(), method)), "expected");
    }

    void chunks_may_arrive_a_byte_at_a_time() {
        const ScriptedServer server([](Peer& peer) {
            while (!peer.read_request().isEmpty()) {
                for (const char byte : QByteArray("HTTP/1.1 200 OK\r\nTransfer-Encoding: "
                                                  "chunked\r\n\r\n3;a=b\r\nabc\r\n0\r\nT: 1\r\n\r\n")) {
                    peer.write(QByteArray(1, byte));
                    QThread::usleep(200);
                }
            }
        });
        QCOMPARE(outcome_of(five(server.url())), "ok");
        QCOMPARE(tried(five(server.url())).content.body, "abc");
    }

    void a_200_mb_body_is_counted_and_not_kept() {
        const ScriptedServer server([](Peer& peer) {
            peer.read_request();
            peer.write("HTTP/1.1 200 OK\r\nContent-Length: 200000000\r\n\r\n");
            for (int i = 0; i < 200; ++i) {
                peer.write(QByteArray(1'000'000, 'x'));
            }
        });
        const TriedRequest response = tried(five(server.url()));
        QCOMPARE(response.content.body_size, 200'000'000);
        QCOMPARE(response.content.body.size(), Response::body_limit);
    }

    void silence_and_endless_dripping_time_out() {
        const ScriptedServer silent([](Peer& peer) { peer.wait_for_close(); });
        const ScriptedServer dripping([](Peer& peer) {
            for (peer.write("HTTP/1.1 200 OK\r\n\r\n"); peer.write("x");) {
                QThread::msleep(20);
            }
        });
        for (const ScriptedServer* server : {&silent, &dripping}) {
            Plan plan = five(server->url());
            plan.timeout_s = 1;
            QCOMPARE(outcome_of(plan), "timeout");
        }
    }

    void an_early_413_is_no_crash_and_no_success() {
        const ScriptedServer server([](Peer& peer) {
            peer.read_request(false);
            peer.write("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n");
        });
        Plan plan = five(server.url(), "POST");
        request_at(plan, 0).body = TextBody{QString(8'000'000, 'x')};
        QVERIFY(QStringList({"http_413", "reset", "reset+http_413"}).contains(outcome_of(plan)));
    }

    void a_freeze_shows_in_the_latency_of_all_that_were_due() {
        std::atomic<int> arrived = 0;
        QSemaphore thaw;
        const RecordingServer server([&](const QByteArray&) {
            if (const int number = ++arrived; number == 100) {
                thaw.release(100);
            } else if (number > 20 && number < 100) {
                thaw.tryAcquire(1, hang_ms);
            }
            return ok_response;
        });
        // Half the VUs fall in the freeze, which lasts until the last of them is due: from 1 s down to
        // nothing.
        const Histogram latency =
            run(plan_for(server.url(), "0:80,2:80"))->run.totals.completed_here.ok_latency;
        QCOMPARE(latency.count(), 160);
        QVERIFY(latency.percentile_ms(0.75) >= 400 && latency.max_ms() >= 900);
    }

    void a_closed_port_is_named_and_gives_no_number() {
        const SharedReport report = run(plan_for(QString("127.0.0.1:%1").arg(free_port()), "0:50,1:50"));
        const QJsonObject summary = summary_json(*report);
        QCOMPARE(summary["errors"].toObject(), QJsonObject({{"refused", 50}}));
        QCOMPARE(summary["breaking_point"]["verdict"], "fails_from_start");
        QVERIFY(summary["breaking_point"]["rate"].isNull() && summary["latency_ms"]["p50"].isNull());
        VERIFY_CONTAINS(report->wording.detail, "Nothing accepts connections");
    }

    void the_request_is_the_one_that_a_browser_would_send() {
        QVERIFY(request_sent_for([](Request&) {}).startsWith("GET / HTTP/1.1\r\nHost: 127.0.0.1:"));
        VERIFY_CONTAINS(
            request_sent_for([](Request& request) { request.url += "/a b/é/x%2Fy?q=a b&r=%26#part"; }),
            "GET /a%20b/%C3%A9/x%2Fy?q=a%20b&r=%26 HTTP/1.1\r\n");
        VERIFY_CONTAINS(request_sent_for([](Request& request) { request.url += "/a/../b//c"; }),
                        "GET /b//c HTTP/1.1\r\n");
        const QByteArray sent = request_sent_for([](Request& request) {
            request = {.method = "PATCH",
                       .url = request.url,
                       .headers = {{"host", "shop.test"}, {"Content-Length", "99"}},
                       .body = TextBody{"é"}};
        });
        QVERIFY(sent.startsWith("PATCH / ") && sent.endsWith("\r\n\r\né"));
        QCOMPARE(sent.toLower().count("host:"), 1);
        VERIFY_CONTAINS(sent, "shop.test");
        VERIFY_CONTAINS(sent, "Content-Length: 2\r\n");
    }
};

KNEEPOINT_SUITE(OddServersTest)

} // namespace kneepoint::test::odd_servers_test

#include "odd_servers_test.moc"
