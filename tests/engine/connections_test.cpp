#include "core/demo/demo_server.h"
#include "core/plan/plan_file.h"
#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QThread>

#include <openssl/ssl.h>

namespace kneepoint::test::connections_test {

class ConnectionsTest : public QObject {
    Q_OBJECT

    Nginx nginx;

    /// How often each value of one of the log's fields came.
    std::map<QByteArray, int> logged(Nginx::Field field) {
        std::map<QByteArray, int> counts;
        for (const QByteArray& line : nginx.take_log()) {
            ++counts[line.split(' ').at(field)];
        }
        return counts;
    }

    Plan secure(const char* points, HttpVersion version = HttpVersion::Http1) {
        Plan plan = plan_for(nginx.tls_url(), points);
        plan.tls.ca_file = nginx.certificate();
        plan.http = version;
        return plan;
    }

    static Plan over_http2(const QString& url, const char* points) {
        Plan plan = plan_for(url, points);
        plan.http = HttpVersion::Http2;
        return plan;
    }

    static QByteArray frame(char type, char flags, char stream, const QByteArray& payload = {}) {
        return QByteArray(2, 0) + static_cast<char>(payload.size()) + type + flags + QByteArray(3, 0) +
               stream + payload;
    }

private slots:
    void init() { nginx.take_log(); }

    void http2_can_share_one_connection_with_and_without_tls() {
        for (Plan plan :
             {over_http2(nginx.http2_url(), "0:100,0.5:100"), secure("0:100,0.5:100", HttpVersion::Http2)}) {
            plan.max_connections = 1;
            QCOMPARE(run(plan)->run.totals.connect_time.count(), 1);
            QCOMPARE(logged(Nginx::Protocol), (std::map<QByteArray, int>{{"HTTP/2.0", 50}}));
            const TriedRequest response = tried(plan);
            QCOMPARE(response.content.status_line + response.content.body, "HTTP/2 200ok\n");
            nginx.take_log();
        }
    }

    void http2_spreads_its_requests_over_a_balancers_back_ends() {
        Plan plan = one_after_another(nginx.http2_url(), 2000);
        plan.http = HttpVersion::Http2;
        plan.threads = 1;
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 2000);
        // A balancer deals connections out in turn, as their numbers are here.
        std::array<int, 4> back_ends{};
        for (const auto& [connection, requests] : logged(Nginx::Connection)) {
            back_ends[connection.toInt() % back_ends.size()] += requests;
        }
        for (const int requests : back_ends) {
            VERIFY_NEAR(requests, 500, 50);
        }
    }

    /// Answers each HEADERS frame with the frames that `reply` gives for its stream.
    static void serve_http2(Peer& peer, const std::function<QByteArray(char stream)>& reply) {
        peer.write(frame(4, 0, 0));
        for (char stream = 1; stream < 100; stream += 2) {
            peer.wait_for(frame(1, 5, stream).mid(3));
            peer.write(reply(stream));
        }
    }

    void a_stalled_http2_connection_is_replaced() {
        std::atomic<int> connections = 0;
        const ScriptedServer server([&](Peer& peer) {
            const bool stalls = ++connections == 1;
            serve_http2(peer, [&](char stream) {
                return stalls && stream > 3 ? QByteArray() : frame(1, 5, stream, "\x88");
            });
        });
        Plan plan = one_after_another(server.url(), 6);
        plan.http = HttpVersion::Http2;
        plan.max_connections = 1;
        plan.timeout_s = 2;
        const Outcomes outcomes = run(plan)->run.totals.completed_here;
        QCOMPARE(outcomes.ok(), 5);
        QCOMPARE(outcomes.failures.of(Cause::Timeout), 1);
    }

    void a_grpc_status_in_the_trailers_is_a_failure() {
        const ScriptedServer server([&](Peer& peer) {
            serve_http2(peer, [&](char stream) {
                const QByteArray code = stream == 1 ? "0" : "8";
                return frame(1, 4, stream, "\x88") +
                       frame(1, 5, stream, QByteArray("\0\x0bgrpc-status\x01", 14) + code);
            });
        });
        Plan plan = one_after_another(server.url(), 3);
        plan.http = HttpVersion::Http2;
        plan.max_connections = 1;
        const QJsonObject summary = summary_json(*run(plan));
        QCOMPARE(summary["ok"], 1);
        QCOMPARE(summary["errors"].toObject(), QJsonObject({{"grpc_8", 2}}));
    }

    void a_certificate_that_is_asked_for_after_the_handshake_is_given() {
        const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
        SSL_CTX_use_certificate_file(context.get(), qPrintable(nginx.certificate()), SSL_FILETYPE_PEM);
        SSL_CTX_use_PrivateKey_file(context.get(), qPrintable(nginx.key()), SSL_FILETYPE_PEM);
        SSL_CTX_load_verify_file(context.get(), qPrintable(nginx.certificate()));
        SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_POST_HANDSHAKE, nullptr);
        SSL_CTX_set_num_tickets(context.get(), 0);
        SSL_CTX_clear_mode(context.get(), SSL_MODE_AUTO_RETRY);
        const ScriptedServer server([&](Peer& peer) {
            const std::shared_ptr<SSL> tls(SSL_new(context.get()), SSL_free);
            SSL_set_fd(tls.get(), peer.socket());
            std::array<char, 4096> buffer{};
            if (SSL_accept(tls.get()) == 1 && SSL_read(tls.get(), buffer.data(), buffer.size()) > 0 &&
                SSL_verify_client_post_handshake(tls.get()) == 1 && SSL_do_handshake(tls.get()) == 1) {
                SSL_read(tls.get(), buffer.data(), buffer.size());
            }
            const QByteArray response =
                respond_with("", {}, SSL_get0_peer_certificate(tls.get()) != nullptr ? 200 : 403);
            SSL_write(tls.get(), response.data(), static_cast<int>(response.size()));
            peer.wait_for_close();
        });
        Plan plan = plan_for(server.url().replace("http:", "https:"), "0:1,1:1");
        plan.tls = {.insecure = true};
        QCOMPARE(tried(plan).status, 403);
        plan.tls = {.insecure = true, .cert_file = nginx.certificate(), .key_file = nginx.key()};
        QCOMPARE(tried(plan).status, 200);
    }

    void http2_keeps_to_the_stream_limit_and_follows_goaway() {
        // This server allows 4 streams, and says GOAWAY after 25 requests. Its responses wait their turn.
        Plan plan = over_http2(nginx.strict_http2_url("/slow"), "0:30,1.5:30");
        plan.load = UserLoad{curve_of(plan.load)};
        request_at(plan, 0).method = "POST";
        const Run done = run(plan)->run;
        QCOMPARE(done.totals.completed_here.failed(), 0);
        QVERIFY(std::ranges::max(done.series, {}, [](const Second& second) {
                    return second.health.connections;
                }).health.connections >= 8);
        QCOMPARE(nginx.take_log().size(), done.totals.sent);

        // As many users as streams. In a backlog, one request can meet more GOAWAYs than it has resends.
        plan = plan_of(R"({'scenarios': [
            {'loops': 250, 'profile': {'unit': 'users', 'points': '0:4,3600:4'}, 'requests': [{'url': '@'}]}]})",
                       nginx.strict_http2_url());
        plan.http = HttpVersion::Http2;
        const Run renewed = run(plan)->run;
        QCOMPARE(renewed.totals.completed_here.ok(), 1000);
        QCOMPARE(nginx.take_log().size(), renewed.totals.sent);
        QVERIFY(renewed.totals.connect_time.count() >= renewed.totals.sent / 25);
    }

    void http2_sends_bodies_past_the_flow_control_window() {
        const auto backend = start_demo_server({.service_ms = 1}, 0).value();
        Plan plan = over_http2(nginx.http2_url(QString("/to/%1").arg(backend->port())), "0:20,0.5:20");
        request_at(plan, 0) = {.method = "POST",
                               .url = request_at(plan, 0).url,
                               .headers = {{"Connection", "keep-alive"}, {"Keep-Alive", "5"}},
                               .body = TextBody{QString(900'000, 'x')}};
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 10);
        request_at(plan, 0).body = TextBody();
        plan.load = BodySizeLoad{profile("0:3MB,0.5:3MB"), 20};
        QCOMPARE(run(plan)->run.totals.completed_here.failures.of(http_cause(413)), 10);
    }

    void a_faulty_http2_server_never_counts_as_ok_data() {
        QTest::addColumn<QByteArray>("reply");
        QTest::addColumn<QString>("cause");
        const QByteArray status_200 = "\x88";
        QTest::newRow("silence") << QByteArray() << "timeout";
        QTest::newRow("reset stream") << frame(3, 0, 1, QByteArray::fromHex("00000002")) << "reset";
        QTest::newRow("short body") << frame(1, 4, 1,
                                             status_200 + "\x0f\x0d\x01"
                                                          "9") +
                                           frame(0, 1, 1, "ab")
                                    << "protocol";
        QTest::newRow("no status") << frame(1, 5, 1,
                                            "\x0f\x0d\x01"
                                            "0")
                                   << "protocol";
        QTest::newRow("always GOAWAY") << frame(7, 0, 0, QByteArray(8, 0)) << "refused";
        QTest::newRow("broken compression") << frame(1, 5, 1, "\xff\xff\xff\xff\xff\xff\xff") << "protocol";
    }

    void a_faulty_http2_server_never_counts_as_ok() {
        QFETCH(QByteArray, reply);
        const ScriptedServer server([&](Peer& peer) {
            peer.write(frame(4, 0, 0));
            // The end of the head of the request's HEADERS frame.
            peer.wait_for(frame(1, 5, 1).mid(3));
            peer.write(reply);
            peer.wait_for_close();
        });
        Plan plan = over_http2(server.url(), "0:10,0.1:10");
        plan.timeout_s = reply.isEmpty() ? 1 : 60;
        QTEST(key_of(run(plan)->run.totals.completed_here.failures.entries().at(0).first), "cause");
    }

    void a_server_without_http2_is_named() {
        VERIFY_CONTAINS(tried(over_http2(nginx.url(), "0:1,1:1")).fault, "did not respond in HTTP/2");
    }

    void a_client_certificate_is_presented() {
        Plan plan = secure("0:10,0.3:10");
        request_at(plan, 0).url += "members";
        QCOMPARE(run(plan)->run.totals.completed_here.failures.of(http_cause(403)), 3);
        plan.tls.cert_file = nginx.certificate();
        VERIFY_CONTAINS(fault_of(execute_run(plan, {}, StopFlag())), "No private key");
        const Nginx other;
        plan.tls.key_file = other.key();
        VERIFY_CONTAINS(fault_of(execute_run(plan, {}, StopFlag())), "does not match");
        plan.tls.key_file = nginx.key();
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 3);
    }

    void tls_sessions_are_resumed_but_not_by_new_visitors() {
        Plan plan = one_after_another(nginx.tls_url(), 10);
        plan.tls.ca_file = nginx.certificate();
        plan.keep_alive = false;
        const Interval totals = run(plan)->run.totals;
        QCOMPARE(totals.completed_here.ok(), 10);
        QCOMPARE(totals.tls_time.count(), 10);
        QCOMPARE(logged(Nginx::Resumed)["r"], 9);
        plan.tls.session_reuse = false;
        run(plan);
        QCOMPARE(logged(Nginx::Resumed)["r"], 0);
        plan = secure("0:10,0.5:10");
        plan.connection_per_vu = true;
        run(plan);
        QCOMPARE(logged(Nginx::Resumed)["r"], 0);
    }

    void each_vu_can_have_a_connection_of_its_own() {
        for (const HttpVersion version : {HttpVersion::Http1, HttpVersion::Http2}) {
            Plan plan = secure("0:40,0.5:40", version);
            repeat_first_step(plan, 3);
            request_at(plan, 0).think = {0.06, 0.06};
            plan.connection_per_vu = true;
            run(plan);
            const auto counts = logged(Nginx::Connection);
            QCOMPARE(counts.size(), 20);
            QVERIFY(std::ranges::all_of(counts, [](const auto& entry) { return entry.second == 3; }));
        }
    }

    void requests_are_spread_over_all_addresses_of_a_name() {
        Plan plan = plan_for(QString("shop.test:%1").arg(nginx.port()), "0:60,0.5:60");
        VERIFY_OK(add_resolve(plan, "Shop.Test=127.0.0.1, 127.0.0.2"));
        QVERIFY(remote_hosts(plan, {}).isEmpty());
        run(plan);
        QCOMPARE(logged(Nginx::Address), (std::map<QByteArray, int>{{"127.0.0.1", 15}, {"127.0.0.2", 15}}));
        plan.resolve["shop.test"] = QStringList{"127.0.0.1:80"};
        VERIFY_CONTAINS(fault_of(check_plan(plan)), "with no port");
    }

    void a_name_that_the_plan_sends_elsewhere_is_remote() {
        Plan plan = plan_for("localhost", "0:1,1:1");
        plan.resolve["localhost"] = QStringList{"192.0.2.1"};
        QCOMPARE(remote_hosts(plan, {}), QStringList{"192.0.2.1"});
    }

    void localhost_reaches_a_server_on_ipv4_alone() {
        const ScriptedServer server(ok_response);
        QCOMPARE(run(plan_for(server.url().replace("127.0.0.1", "localhost"), "0:20,0.2:20"))
                     ->run.totals.completed_here.ok(),
                 4);
    }

    void an_ipv6_literal_is_reached_and_named_in_brackets() {
        if (!has_ipv6_loopback()) {
            QSKIP("This machine has no ::1.");
        }
        const Plan plan = plan_for(QString("[::1]:%1/host").arg(nginx.port()), "0:1,1:1");
        QCOMPARE(tried(plan).content.body, "[::1]:" + QByteArray::number(nginx.port()));
    }

    void the_phases_say_where_the_time_went_and_add_up() {
        const ScriptedServer server([](Peer& peer) {
            while (!peer.read_request().isEmpty()) {
                QThread::msleep(200);
                peer.write("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n");
                QThread::msleep(100);
                peer.write("x");
            }
        });
        const Interval totals = run(plan_for(server.url(), "0:20,0.5:20"))->run.totals;
        const Phases mean = totals.phases.divided_by(10);
        // A head that is read late moves time from receiving to waiting.
        QVERIFY(mean.wait >= 200 && mean.receive > 1 && mean.wait + mean.receive >= 300);
        QVERIFY(mean.connect > 0 && mean.tls == 0);
        VERIFY_NEAR(mean.queued + mean.connect + mean.wait + mean.receive,
                    totals.completed_here.ok_latency.mean_ms(), 1e-6);
        QVERIFY(run(secure("0:10,0.1:10"))->run.totals.phases.tls > 0);
    }

    void all_of_it_survives_the_plan_file() {
        Plan plan = secure("0:1,5:10", HttpVersion::Http2);
        plan.load = UserLoad{curve_of(plan.load)};
        plan.connection_per_vu = true;
        request_at(plan, 0).think = {0.5, 2};
        plan.tls = {"/a/ca.pem", false, "/a/b/me.pem", "/me.key", false};
        plan.resolve = {{"a.test", {"::1"}}, {"b.test", {"127.0.0.1", "127.0.0.2"}}};
        QCOMPARE(plan_from_json(plan_to_json(plan, QDir("/a")), QDir("/a")).value(), plan);
    }
};

KNEEPOINT_SUITE(ConnectionsTest)

} // namespace kneepoint::test::connections_test

#include "connections_test.moc"
