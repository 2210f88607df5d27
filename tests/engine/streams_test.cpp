#include "core/demo/demo_server.h"
#include "core/metrics/encoding.h"
#include "core/plan/plan_file.h"
#include "core/report/summary_json.h"
#include "core/report/summary_text.h"
#include "tests/support/checks.h"
#include "tests/support/imports.h"
#include "tests/support/scripted_server.h"
#include "tests/support/simulated_reactor.h"

#include <QJsonArray>

namespace kneepoint::test::streams_test {

using namespace std::chrono_literals;

namespace {

const QByteArray events_head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\n\r\n";

QByteArray chunk(const QByteArray& delta, const QByteArray& more = {}) {
    return with_quotes("data: {`choices`: [{`delta`: {" + delta + "}" + more + "}]}\n\n");
}

const QByteArray role = chunk("`role`: `assistant`, `content`: ``");
const QByteArray token = chunk("`content`: `é`");
const QByteArray finish = chunk({}, ", `finish_reason`: `stop`");

Plan stream_plan(const QString& origin, const QString& step, const QString& more = {}) {
    return plan_of("{'profile': {'points': '0:25,1:25'}, " + more + "'requests': [{'url': '@/', " + step +
                       "}]}",
                   origin);
}

/// The engine's own figures for a server whose every response is `pieces`, in simulated time.
Run simulated(const Plan& plan, const std::vector<std::pair<Nanos, QByteArray>>& pieces, bool closes = true) {
    SimulatedReactor reactor([&](Nanos) {
        return Reply{events_head, closes ? pieces.back().first : 0ms,
                     closes ? std::optional(Socket::End::Closed) : std::nullopt, pieces};
    });
    return run_on(reactor, plan);
}

QJsonValue metrics_of(const Run& run) {
    return QJsonValue(summary_json(*analyse(run)))["steps"][0]["metrics"];
}

} // namespace

class StreamsTest : public QObject {
    Q_OBJECT

private slots:
    void a_stream_is_judged_the_same_wherever_its_bytes_are_split_data() {
        QTest::addColumn<QString>("step");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("fault");
        const auto row = [](const char* name, const QString& step, const QByteArray& body,
                            const QString& fault) {
            QTest::newRow(name) << step << with_quotes(body) << fault;
        };
        const QString sse = "'stream': 'sse'";
        const QString llm = "'stream': 'llm'";
        row("the standard's rules",
            sse +
                R"(, 'expect': {'json': {'$[0].data': 'a\n é', '$[0].event': 'x', '$[1].id': '7', '$[1].event': 'message', '$[1].data.n': '1', '$[2].data': ''}, 'lacks': ['hello']})",
            "\xef\xbb\xbf"
            "event:x\r: hello\r\nid: 7\ndata:a\r\ndata:  é\r\n\r\nevent: lost\n\ndata: {`n`: 1}\r\rdata\n\n",
            "");
        row("only an error, unasked", "'name': 'a'", "data: {`error`: {`message`: `Out of memory`}}\n\n",
            "reports an error. Out of memory");
        row("an event called error", sse, "data: 1\n\nevent: error\ndata: no\n\n", "reports an error");
        row("no error after all", "'expect': {'contains': ['data: {']}",
            "data: {`error`: null, `a`: {`error`: `b`}}\n\n", "");
        row("only comments", sse, ": ping\n\n", "no event");
        row("cut within an event", sse, "data: 1\n\ndata: 2\n", "ended early");
        row("until", "'stream': {'until': 'paid'}",
            "data: open\n\ndata: is paid\n\nevent: error\ndata: late\n\n", "");
        row("never that event", "'stream': {'until': 'paid'}", "data: open\n\n", "ended early");
        row("too few", "'stream': {'events': 2}", "data: 1\n\n", "ended early");
        row("a chat", llm + ", 'expect': {'json': {'$.text': 'éé', '$.finish_reason': 'stop'}}",
            role + token + token + finish + "data: [DONE]\n\n", "");
        row("a completion", llm, "data: {`choices`: [{`text`: `a`, `finish_reason`: `length`}]}\n\n", "");
        row("a chat that stops", llm, role + token, "ended early");
        row("an aborted chat", llm, token + chunk({}, ", `finish_reason`: `abort`") + "data: [DONE]\n\n",
            "ended early");
        row("an error after tokens", llm, token + "data: {`error`: `full`}\n\ndata: [DONE]\n\n",
            "reports an error");
        row("no token", llm, role + finish + "data: [DONE]\n\n", "no token");
    }

    void a_stream_is_judged_the_same_wherever_its_bytes_are_split() {
        QFETCH(QString, step);
        QFETCH(QByteArray, body);
        QFETCH(QString, fault);
        QByteArray in_bytes = events_head.chopped(2) + "Transfer-Encoding: chunked\r\n\r\n";
        for (const char byte : body) {
            in_bytes += QByteArray("1\r\n") + byte + "\r\n";
        }
        for (const QByteArray& response :
             {QByteArray(events_head + body), QByteArray(in_bytes + "0\r\n\r\n")}) {
            const ScriptedServer server(response, true);
            const QString found = tried(stream_plan(server.url(""), step)).fault;
            QVERIFY2(fault.isEmpty() ? found.isEmpty() : found.contains(fault), qPrintable(found));
        }
    }

    void what_is_no_stream_or_too_large_fails() {
        const ScriptedServer plain(ok_response);
        VERIFY_CONTAINS(tried(stream_plan(plain.url(""), "'stream': 'llm'")).fault, "\"stream\": true");
        const ScriptedServer busy(respond_with("no", {}, 503));
        VERIFY_CONTAINS(tried(stream_plan(busy.url(""), "'stream': 'llm'")).fault, "503");
        const ScriptedServer large(events_head + "data: " + QByteArray(2 << 20, 'x'));
        VERIFY_CONTAINS(tried(stream_plan(large.url(""), "'stream': 'sse'")).fault, "larger than 1 MB");
    }

    void tokens_are_timed_by_their_formulas() {
        const QByteArray usage =
            with_quotes("data: {`choices`: [], `usage`: {`completion_tokens`: 5, `prompt_tokens`: 10, "
                        "`prompt_tokens_details`: {`cached_tokens`: 9}}}\n\n");
        const Plan plan = stream_plan("http://127.0.0.1", "'stream': 'llm'",
                                      "'thresholds': {'p95_ms': {'limit': 250, 'of': 'first_token'}, "
                                      "'max_ms': {'limit': 101, 'of': 'time_per_token_ms'}}, ");
        const Run run = simulated(plan, {{5ms, role},
                                         {200ms, chunk("`reasoning_content`: `a`")},
                                         {300ms, token},
                                         {600ms, token},
                                         {900ms, finish + usage}});
        const QJsonValue metrics = metrics_of(run);
        VERIFY_NEAR(metrics["first_token_ms"]["mean"].toDouble(), 200.0, 0.2);
        VERIFY_NEAR(metrics["time_per_token_ms"]["mean"].toDouble(), 100.0, 0.1);
        VERIFY_NEAR(metrics["longest_gap_ms"]["mean"].toDouble(), 300.0, 0.1);
        QCOMPARE(metrics["output_tokens"], 125);
        VERIFY_NEAR(metrics["tokens_per_s"].toDouble(), 125 / 1.9, 0.1);
        VERIFY_NEAR(metrics["goodput_per_s"].toDouble(), 25 / 1.9, 0.1);
        VERIFY_CONTAINS(summary_text(*analyse(run)),
                        "90% of the prompts' tokens came from the server's cache");
        QCOMPARE(metrics_of(simulated(plan, {{251ms, token}, {300ms, finish}}))["goodput_per_s"], 0);
    }

    void a_buffered_answer_has_no_time_per_token() {
        const Run run = simulated(stream_plan("http://127.0.0.1", "'stream': 'llm'"),
                                  {{200ms, token.repeated(20) + finish}});
        QVERIFY(metrics_of(run)["time_per_token_ms"].isUndefined());
        VERIFY_CONTAINS(summary_text(*analyse(run)), "25 streams came all at once");
        VERIFY_CONTAINS(summary_text(*analyse(run)), "each chunk counts as a token");
    }

    void silence_ends_a_stream_and_counts_against_its_threshold() {
        const QString threshold = "'thresholds': {'p99_ms': {'limit': 200, 'of': 'event_gap'}}, ";
        const std::vector<std::pair<Nanos, QByteArray>> pieces{
            {400ms, "data: 1\n\n"}, {500ms, "data: 2\n\n"}, {700ms, ": ping\n\n"}};
        const Run stalled = simulated(
            stream_plan("http://127.0.0.1", "'stream': {'first_s': 1, 'silence_s': 0.3}", threshold), pieces,
            false);
        QCOMPARE(stalled.totals.completed_here.failures.of(Cause::Timeout), 25);
        VERIFY_NEAR(stalled.totals.completed_here.failed_latency.mean_ms(), 800.0, 1);
        QCOMPARE(metrics_of(stalled)["events"], 50);
        const Run late =
            simulated(stream_plan("http://127.0.0.1", "'stream': {'silence_s': 0.3}"), pieces, false);
        VERIFY_NEAR(late.totals.completed_here.failed_latency.mean_ms(), 300.0, 1);

        const ScriptedServer server([](Peer& peer) {
            peer.read_request();
            peer.write(events_head + "data: 1\n\ndata: 2\n\n");
            peer.wait_for_close();
        });
        const SharedReport report = as_if_on_time(
            run(stream_plan(server.url(""), "'stream': {'first_s': 30, 'silence_s': 0.3}", threshold)));
        QVERIFY(report->thresholds.at(0).value >= 299 && report->thresholds[0].passed != true);
    }

    void a_timeout_below_the_limit_does_not_meet_it() {
        std::atomic<int> chats = 0;
        const ScriptedServer server([&](Peer& peer) {
            peer.read_request();
            ++chats % 6 == 0 ? peer.wait_for_close() : void(peer.write(events_head + token + finish));
        });
        const SharedReport report =
            run(stream_plan(server.url(""), "'stream': {'kind': 'llm', 'first_s': 2}",
                            "'thresholds': {'p95_ms': {'limit': 20000, 'of': 'first_token'}}, "));
        const ThresholdResult result = as_if_on_time(report)->thresholds.at(0);
        QCOMPARE(result.passed, std::nullopt);
        QCOMPARE(result.doubt.value().reason, Doubt::Reason::TimedOut);
    }

    void only_tokens_that_came_in_turn_count_for_their_time() {
        const auto time_per_token = [](const QByteArray& each, const QByteArray& usage) {
            const QByteArray end = finish + with_quotes("data: {`usage`: {" + usage + "}}\n\n");
            return metrics_of(simulated(
                stream_plan("http://127.0.0.1", "'stream': 'llm'"),
                {{100ms, each}, {200ms, each}, {300ms, each + end}}))["time_per_token_ms"]["mean"]
                .toDouble();
        };
        VERIFY_NEAR(time_per_token(token + chunk("`content`: `b`", ", `index`: 1"), "`completion_tokens`: 6"),
                    100.0, 0.1);
        VERIFY_NEAR(
            time_per_token(
                token, "`completion_tokens`: 203, `completion_tokens_details`: {`reasoning_tokens`: 200}"),
            100.0, 0.1);
        VERIFY_NEAR(time_per_token(token, "`completion_tokens`: 203"), 100.0, 0.1);
    }

    void a_threshold_needs_a_step_that_measures_it() {
        Plan plan = stream_plan("http://127.0.0.1", "'stream': 'sse'");
        plan.thresholds = {parse_threshold("p95_ms < 500 ms of First_Token from 1 abort step a b").value()};
        QCOMPARE(text_of(plan.thresholds[0]), "p95_ms <= 500 of first_token_ms from 1 abort step a b");
        plan.thresholds[0].step.clear();
        VERIFY_CONTAINS(fault_of(check_plan(plan)), R"("stream": "llm")");
        VERIFY_CONTAINS(fault_of(parse_threshold("p95_ms < 500 of tokens")), "first_token_ms");
    }

    void the_examples_run_on_the_demo_server_and_are_stored() {
        const auto demo = start_demo_server({}, 0).value();
        for (const auto& [name, total, count] :
             {std::tuple("language-model", "output_tokens", 100), {"server-sent-events", "events", 40}}) {
            Plan plan = load_plan(source_file(QString("resources/examples/%1.json").arg(name))).value();
            QVERIFY(plan_from_json(plan_to_json(plan, {}), {}) == plan);
            plan.variables = {{"base", demo->url().chopped(1)}};
            plan.load = RateLoad{profile("0:4,1:4")};
            request_at(plan, 0).stream.silence_s.reset();
            const Run ran = run(plan)->run;
            QCOMPARE(ran.totals.completed_here.ok(), 4);
            QCOMPARE(metrics_of(ran)[total], count);
            QVERIFY(decode_interval(encode_interval(ran.totals)) == ran.totals &&
                    decode_second(encode_second(ran.series[0])) == ran.series[0]);
        }
    }
};

KNEEPOINT_SUITE(StreamsTest)

} // namespace kneepoint::test::streams_test

#include "streams_test.moc"
