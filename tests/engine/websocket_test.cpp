#include "core/base/json_parser.h"
#include "core/demo/demo_server.h"
#include "core/plan/mean_vu.h"
#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/protocols/websocket/frames.h"
#include "core/report/csv_report.h"
#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/protocol_servers.h"
#include "tests/support/scripted_server.h"

#include <QJsonArray>

namespace kneepoint::test::websocket_test {

namespace {

Plan socket_plan(const ServerProcess& server, const QString& steps,
                 const QString& more = "'profile': {'points': '0:20,1:20'}") {
    return plan_of('{' + more + ", 'requests': [" + steps + "]}", server.url("").replace("http", "ws"));
}

Value counts_of(const ServerProcess& server) {
    return parse_json_value(output_of("curl", {"-s", "--noproxy", "*", server.url("/counts")}).value())
        .value();
}

QJsonValue step_of(const Run& ran, int index) {
    return QJsonValue(summary_json(*analyse(ran)))["steps"][index];
}

void accept_socket(Peer& peer, const QByteArray& first_frames = {}) {
    const QByteArray key =
        QRegularExpression("Key: (\\S+)").match(QString(peer.read_request())).captured(1).toLatin1();
    peer.write("HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: " + websocket_accept(key) +
               "\r\n\r\n" + first_frames);
}

} // namespace

class WebSocketTest : public QObject {
    Q_OBJECT

    PythonServer server_{"sockets.py"};

private slots:
    void a_conversation_is_judged_by_what_the_server_did_data() {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<QString>("fault");
        const auto row = [](const char* name, const QString& path, const QString& steps,
                            const QString& fault = {}) {
            QTest::newRow(name) << "{'websocket': '@" + path + "', 'requests': [" + steps + "]}" << fault;
        };
        row("an echo", "/",
            R"({'set': {'v': 'String.fromCharCode(34, 233)'}}, {'send': {'a': '${v}'}, 'await': {'json': {'$.a': '${v}'}}})");
        row("bytes", "/", "{'send': '/wBoaQ==', 'base64': true, 'await': 'hi'}");
        row("nothing", "/", "{'send': '', 'await': true, 'expect': {'matches': '^$'}}");
        row("a large message", "/",
            "{'send': '${js:String(1).repeat(300000)}', 'await': {}}, {'script': 'if (response.body.length "
            "!= 300000) fail()'}");
        row("pushed messages before a reply in fragments", "/chatty",
            "{'send': '7', 'await': {'json': {'$.type': 'reply'}}, 'extract': {'to': {'json': '$.to'}}},"
            "{'await': {'json': {'$.n': 1}}}, {'send': '${to}1', 'await': {'json': {'$.to': 71}}}");
        row("what came before a send is no reply", "/greeting",
            "{'pause_s': 0.3}, {'send': 'a'}, {'await': 'news', 'timeout_s': 0.5}",
            "Other messages: 1. The last was: a");
        row("a greeting, read late", "/greeting",
            "{'pause_s': 0.1}, {'await': 'news'}, {'await': 'welcome', 'extract': {'sid': {'json': "
            "'$.sid'}}}, {'send': '${sid}', 'await': 'k7'}");
        row("a reply that fails a check", "/", "{'send': 'no', 'await': {}, 'expect': {'contains': 'yes'}}",
            "does not contain");
        row("a slow reply", "/slow", "{'send': '0.1', 'await': {'max_ms': 20}}", "may take 20");
        row("silence", "/silent", "{'send': 'a', 'await': {}, 'timeout_s': 0.2}",
            "No message came within 200");
        row("a close in place of a reply", "/quit", "{'send': 'a', 'await': {}}", "code 1011. out of memory");
        row("a close after the last send", "/drop", "{'pause_s': 0.5}", "without closing the WebSocket");
        row("past the limit", "/huge", "{'send': 'a', 'await': {}}", "larger than 16 MB");
        row("in parallel", "/", "{'parallel': [{'send': 'a', 'await': 'b'}, {'send': 'b', 'await': 'a'}]}");
        row("one within another", "/greeting",
            "{'websocket': '@/', 'requests': [{'send': 'a', 'await': 'a'}]}, {'await': 'news'}");
        row("no cookie", "/private", "{'send': 'a'}", "403");
        row("a page", "/login", "{'send': 'a'}", "200 is not one that was expected: 101");
        QTest::newRow("the VU's cookie")
            << "{'url': '" + server_.url("/login") + "'}, {'websocket': '@/private'}"
            << "";
        QTest::newRow("pings and heartbeats")
            << "{'websocket': '@/heartbeat', 'replies': {'2': '3'}, 'requests': [{'send': 'a', 'await': {}, "
               "'expect': {'contains': 'heard 3'}}]}"
            << "";
        QTest::newRow("a value in the URL") << "{'set': {'p': '1'}}, {'websocket': '@/?${p}=${raw:p}'}"
                                            << "";
    }

    void a_conversation_is_judged_by_what_the_server_did() {
        QFETCH(QString, steps);
        QFETCH(QString, fault);
        const Plan plan = socket_plan(server_, steps);
        QVERIFY(plan_from_json(plan_to_json(plan, {}), {}) == plan);
        const QString found = fault_in_trying(plan);
        QVERIFY2(fault.isEmpty() ? found.isEmpty() : found.contains(fault), qPrintable(found));
    }

    void counts_equal_the_servers_over_tls_and_holding_is_no_latency() {
        const PythonServer server("sockets.py");
        Plan plan = socket_plan(server,
                                "{'websocket': 'wss://" + server.tls_address() +
                                    "/', 'requests': [{'repeat': 3, 'requests': [{'send': 'abc', 'await': "
                                    "'abc'}]}, {'pause_s': 2}, {'send': 'bye'}]}",
                                "'http': '2', 'keep_alive': false, 'profile': {'points': '0:20,1:20'}");
        plan.tls.ca_file = server.certificate();
        const Run ran = run(plan)->run;
        QVERIFY(accounts_for_every_vu(ran));
        QCOMPARE(ran.totals.completed_here.ok(), 20);
        QCOMPARE(step_of(ran, 0)["statuses"]["101"], 20);
        QCOMPARE(step_of(ran, 0)["metrics"]["messages_out"], 80);
        QCOMPARE(step_of(ran, 1)["ok"], 60);
        QCOMPARE(step_of(ran, 1)["bytes_out"], 60 * 9);
        QCOMPARE(step_of(ran, 1)["bytes_in"], 60 * 5);
        QVERIFY(ran.totals.completed_here.ok_latency.min_ms() < 2000);
        QCOMPARE(counts_of(server)["opened"], Value(20));
        QTRY_COMPARE(counts_of(server)["messages"], Value(80));
    }

    void a_late_reply_does_not_pass_for_the_next() {
        const Run ran = run(socket_plan(server_,
                                        "{'websocket': '@/slow', 'on_failure': 'continue', 'requests': ["
                                        "{'send': '1', 'await': 'done', 'timeout_s': 0.2}, {'send': '0.3', "
                                        "'await': 'done', 'expect': {'contains': '0.3'}}]}",
                                        "'profile': {'points': '0:2,1:2'}"))
                            ->run;
        QCOMPARE(outcomes_of(ran, {false, 1}).failures.of(Cause::Timeout), 2);
        QCOMPARE(outcomes_of(ran, {false, 2}).ok(), 2);
    }

    void connections_that_the_server_drops_fail() {
        const PythonServer server("sockets.py");
        const Run ran = run(socket_plan(server, "{'websocket': '@/few', 'requests': [{'pause_s': 3}]}",
                                        "'profile': {'points': '0:30,1:30'}"))
                            ->run;
        QVERIFY(accounts_for_every_vu(ran));
        QCOMPARE(ran.totals.completed_here.ok(), 20);
        QCOMPARE(ran.totals.completed_here.failures.of(Cause::Reset), 10);
        QCOMPARE(step_of(ran, 0)["metrics"]["dropped"], 10);
        QCOMPARE(step_of(ran, 0)["failed"], 10);
        VERIFY_CONTAINS(ran.info.examples.at(0).reason, "1013");
        QTRY_COMPARE(counts_of(server)["closed"], Value(20));
    }

    void a_connection_is_held_until_the_grace_ends() {
        const PythonServer server("sockets.py");
        const Run ran = run(socket_plan(server, "{'websocket': '@/few', 'requests': [{'pause_s': 600}]}",
                                        "'grace_s': 2, 'profile': {'points': '0:30,1:30'}"))
                            ->run;
        QCOMPARE(ran.totals.completed_here.failures.of(Cause::Reset), 10);
        QCOMPARE(ran.totals.completed_here.failures.of(Cause::Stopped), 20);
        QVERIFY(accounts_for_every_vu(ran));
    }

    void a_connection_that_is_lost_between_two_vus_fails_the_second() {
        const Run ran = run(socket_plan(server_,
                                        "{'websocket': '@/quit', 'keep_open': true, 'requests': [{'send': "
                                        "'a'}]}, {'pause_s': 0.5}",
                                        "'profile': {'unit': 'users', 'points': '0:1,3:1'}"))
                            ->run;
        QCOMPARE(ran.totals.completed_here.ok(), 1);
        QVERIFY(ran.totals.completed_here.failures.of(Cause::Reset) > 0);
    }

    void the_verdict_names_the_most_connections_that_it_holds() {
        for (const QString held :
             {"'keep_open': true, 'requests': [{'send': 'a', 'await': 'a', 'think_s': 0.5}]",
              "'requests': [{'pause_s': 7}]"}) {
            const PythonServer server("sockets.py");
            const SharedReport report =
                run(socket_plan(server, "{'websocket': '@/few', " + held + '}',
                                "'profile': {'unit': 'users', 'points': '0:0,6:54'}"));
            QCOMPARE(report->wording.headline, "Holds 20 WebSockets at once");
            QCOMPARE(QJsonValue(summary_json(*report))["breaking_point"]["connections"], 20);
            QCOMPARE(std::ranges::max(csv_column(report_csv(*report), "open_websockets")), 20);
        }
    }

    void connections_that_die_of_age_show_no_limit() {
        const SharedReport report =
            run(socket_plan(server_, "{'websocket': '@/brief', 'requests': [{'pause_s': 2}]}",
                            "'profile': {'points': '0:30,4:30'}"));
        QCOMPARE(report->run.totals.completed_here.ok(), 0);
        QVERIFY(!report->verdict.socket_limit);
    }

    void a_kept_connection_serves_later_vus_with_the_values_of_its_opening() {
        for (const QString profile : {"{'points': '0:50,1:50'}", "{'unit': 'users', 'points': '0:5,1:5'}"}) {
            const PythonServer server("sockets.py");
            const Run ran =
                run(socket_plan(server,
                                "{'websocket': '@/greeting', 'keep_open': true, 'requests': ["
                                "{'once': true, 'await': 'welcome', 'extract': {'sid': {'json': '$.sid'}}},"
                                "{'send': '${sid}', 'await': 'k7', 'think_s': 0.01}]}",
                                "'profile': " + profile))
                    ->run;
            const qint64 opened = outcomes_of(ran, {false, 0}).ok();
            const qint64 vus = ran.totals.completed_here.ok();
            QCOMPARE(ran.totals.completed_here.failed(), 0);
            QCOMPARE(outcomes_of(ran, {false, 1}).ok(), opened);
            QVERIFY(profile.contains("users") ? opened == 5 : opened < vus);
            QCOMPARE(counts_of(server)["opened"], Value(opened));
            QCOMPARE(counts_of(server)["messages"], Value(vus));
            QTRY_COMPARE(counts_of(server)["closed"], Value(opened));
            VERIFY_NEAR(steps_per_vu(ran.plan), 1, 1e-9);
        }
    }

    void a_server_that_reads_nothing_fails_the_sends() {
        std::atomic<bool> is_over = false;
        const ScriptedServer deaf([&](Peer& peer) {
            accept_socket(peer);
            is_over.wait(false);
        });
        const auto fault_after = [&](const QString& steps) {
            return fault_in_trying(plan_of("{'profile': {'points': '0:1,1:1'}, 'timeout_s': 0.5, 'requests': "
                                           "[{'websocket': '@/', 'requests': [" +
                                               steps + "]}]}",
                                           deaf.url("")));
        };
        const QString one = fault_after("{'send': 'a'}");
        const QString flood =
            fault_after("{'repeat': 200, 'requests': [{'send': '${js:String(1).repeat(1000000)}'}]}");
        is_over = true;
        is_over.notify_all();
        VERIFY_CONTAINS(one, "did not confirm the close");
        VERIFY_CONTAINS(flood, "read nothing");
    }

    void what_came_with_the_handshake_is_read_but_is_no_reply() {
        const ScriptedServer server([](Peer& peer) {
            accept_socket(peer, "\x81\x02hi");
            peer.wait_for_close();
        });
        const auto fault_of_step = [&](const QString& step) {
            return fault_in_trying(plan_of("{'profile': {'points': '0:1,1:1'}, 'timeout_s': 1, 'requests': "
                                           "[{'websocket': '@/', 'requests': [" +
                                               step + "]}]}",
                                           server.url("")));
        };
        QCOMPARE(fault_of_step("{'await': 'hi'}"), "");
        VERIFY_CONTAINS(fault_of_step("{'send': 'hi', 'await': 'hi'}"), "No message came");
        const ScriptedServer wrong("HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: AAAA\r\n\r\n");
        VERIFY_CONTAINS(
            fault_in_trying(plan_of("{'profile': {'points': '0:1,1:1'}, 'requests': [{'websocket': '@/'}]}",
                                    wrong.url(""))),
            "Accept is missing or wrong");
    }

    // The frames are the examples of RFC 6455, 5.7, and breaches of its rules.
    void frames_are_read_the_same_wherever_they_are_split_data() {
        using State = WebSocketFrames::State;
        QTest::addColumn<QByteArray>("hex");
        QTest::addColumn<QByteArray>("messages");
        QTest::addColumn<int>("state");
        const auto row = [](const char* name, const QByteArray& hex, const QByteArray& messages,
                            State state) {
            QTest::newRow(name) << hex << messages << static_cast<int>(state);
        };
        row("text", "810548656c6c6f 8100", "Hello||", State::Open);
        row("fragments around a ping", "010348656c 890548656c6c6f 0000 80026c6f", "Hello|", State::Open);
        row("a character in two fragments", "0101c3 8001a9", "é|", State::Open);
        row("256 bytes", "827e0100" + QByteArray(512, '6'), QByteArray(256, 'f') + '|', State::Open);
        row("64 KiB", "827f0000000000010000" + QByteArray(2 << 16, '6'), QByteArray(1 << 16, 'f') + '|',
            State::Open);
        row("a close", "880203e8 810161", "", State::ClosedByPeer);
        row("masked", "818537fa213d7f9f4d5158", "", State::Malformed);
        row("compressed", "c10161", "", State::Malformed);
        row("no such opcode", "830161", "", State::Malformed);
        row("a lone continuation", "800161", "", State::Malformed);
        row("a message within another", "010161 810161", "", State::Malformed);
        row("a fragmented ping", "0900", "", State::Malformed);
        row("not UTF-8", "8101ff", "", State::Malformed);
        row("an exabyte", "827f1000000000000000 61", "", State::TooLarge);
    }

    void frames_are_read_the_same_wherever_they_are_split() {
        QFETCH(QByteArray, hex);
        QFETCH(QByteArray, messages);
        QFETCH(int, state);
        const QByteArray bytes = QByteArray::fromHex(hex);
        for (const qsizetype size : {qsizetype{1}, qsizetype{3}, bytes.size()}) {
            QByteArray found;
            WebSocketFrames frames(WebSocketFrames::Role::Client, [&](std::string_view message, bool) {
                found.append(QByteArrayView(message)).append('|');
            });
            for (qsizetype at = 0; at < bytes.size(); at += size) {
                frames.feed(bytes.mid(at, size).toStdString());
            }
            QCOMPARE(found, messages);
            QCOMPARE(static_cast<int>(frames.feed({})), state);
        }
        QCOMPARE(websocket_accept("dGhlIHNhbXBsZSBub25jZQ=="), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    }

    void plans_say_what_is_wrong_and_keep_secrets() {
        const auto fault = [](const QString& steps) {
            const auto checked = check_settings(
                plan_of("{'profile': {'points': '0:1,1:1'}, 'requests': [" + steps + "]}", "ws://a.test"));
            return checked ? QString() : checked.error().field + ": " + checked.error().message;
        };
        VERIFY_CONTAINS(fault("{'send': 'a'}"), "requests[0].send: A message needs a connection");
        VERIFY_CONTAINS(fault("{'url': '@/'}"), "a step of its own");
        VERIFY_CONTAINS(fault("{'websocket': 'ftp://a'}"), "requests[0].websocket");
        VERIFY_CONTAINS(fault("{'websocket': '@', 'requests': [{'await': {'status': 200}}]}"),
                        "requests[0].requests[0].await");
        VERIFY_CONTAINS(fault("{'websocket': '@', 'requests': [{'send': 'a', 'expect': {'contains': 'a'}}]}"),
                        "awaits none");
        const Plan plan =
            plan_of("{'profile': {'points': '0:1,1:1'}, 'requests': [{'websocket': "
                    "'@/?token=hunter2hunter2', 'requests': ["
                    "{'send': {'type': 'login', 'password': 'swordfish9'}, 'await': 'swordfish9'}]}]}",
                    "wss://a.test");
        QCOMPARE(remote_hosts(plan, {}), {"a.test"});
        QCOMPARE(label_of(step_at(plan, 1)), "Send login");
        const QByteArray stored = plan_to_json(without_secrets(plan), {});
        QVERIFY2(!stored.contains("hunter2") && !stored.contains("swordfish"), stored);
    }

    void the_example_runs_on_the_demo_server() {
        const auto demo = start_demo_server({}, 0).value();
        const Plan plan = example_plan("websocket", demo->url().chopped(1), "0:40,1:40");
        QCOMPARE(run(plan)->run.totals.completed_here.ok(), 40);
    }
};

KNEEPOINT_SUITE(WebSocketTest)

} // namespace kneepoint::test::websocket_test

#include "websocket_test.moc"
