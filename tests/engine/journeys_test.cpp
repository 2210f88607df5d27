#include "core/analysis/measured_passes.h"
#include "tests/support/journey_server.h"

#include <latch>

namespace kneepoint::test::journeys_test {

class JourneysTest : public QObject {
    Q_OBJECT

private slots:
    void branches_and_loops_send_what_they_say() {
        const JourneyServer server;
        const QJsonValue summary = server.summary(R"(
            {'url': '@/list', 'extract': {'ids': {'json': '$.items[*].id', 'match': 'all'}}},
            {'for_each': 'ids', 'as': 'id', 'requests': [
                {'if': 'id == 2', 'then': [{'url': '@/two'}], 'else': [{'repeat': 'id', 'requests': [{'url': '@/${id}'}]}]}]},
            {'set': {'n': '0'}},
            {'while': 'n < 2', 'requests': [{'url': '@/w${n}'}, {'set': {'n': 'n + 1'}}]},
            {'until': 'true', 'requests': [{'url': '@/u'}]}, {'while': 'false', 'requests': [{'url': '@/never'}]},
            {'repeat': 0, 'requests': [{'url': '@/never'}]}, {'enabled': false, 'group': 'g', 'requests': [{'url': 'not a URL'}]})");
        QCOMPARE(server.targets(), "/list /1 /two /3 /3 /3 /w0 /w1 /u");
        QCOMPARE(summary["ok"], 1);
        QCOMPARE(summary["steps"].toArray().size(), 7);
        QCOMPARE(summary["steps"][2]["ok"], 4);
    }

    void chances_keep_their_odds_and_a_seed_its_choices() {
        const QString steps = R"({'chance': 0.2, 'then': [{'url': '@/w/${random:1-9}'}]},
            {'choose': [{'weight': 3, 'requests': [{'url': '@/a'}]}, {'requests': [{'url': '@/b'}]}, {'weight': 0, 'requests': [{'url': '@/c'}]}]},
            {'shuffle': [{'url': '@/x'}, {'url': '@/y'}]})";
        const std::array<JourneyServer, 3> servers;
        servers[0].summary(steps, 400, "'seed': 7");
        servers[1].summary(steps, 400, "'seed': 7");
        servers[2].summary(steps, 400, "'seed': 8");
        const QByteArray sent = servers[0].targets();
        QCOMPARE(servers[1].targets(), sent);
        QVERIFY(servers[2].targets() != sent);
        VERIFY_NEAR(sent.count("/w"), 80, 24);
        VERIFY_NEAR(sent.count("/a"), 300, 26);
        VERIFY_NEAR(sent.count("/x /y"), 200, 30);
        QCOMPARE((std::array{sent.count("/c"), sent.count("/x"), sent.count("/y")}),
                 (std::array<qsizetype, 3>{0, 400, 400}));
    }

    void a_poll_counts_its_waits_and_fails_at_its_limit() {
        const JourneyServer server;
        const QString poll = R"({'until': 'response.status == 200', 'max': %1, 'every_s': 0.1,
            'requests': [{'url': '@/third', 'expect': {'status': [200, 503]}}]}, {'url': '@/after'})";
        const QJsonValue done = server.summary(poll.arg(3));
        QCOMPARE(server.targets(), "/third /third /third /after");
        QVERIFY(done["latency_ms"]["min"].toDouble() >= 199 &&
                done["polls"][0]["latency_ms"]["min"].toDouble() >= 199);
        const QJsonValue late = server.summary(poll.arg(2));
        QCOMPARE(late["errors"], QJsonObject({{"check", 1}}));
        QCOMPARE(late["polls"][0]["failed"], 1);
        QCOMPARE(late["steps"][0]["ok"], 2);
        VERIFY_CONTAINS(late["examples"][0]["reason"].toString(), "after its 2 rounds");
    }

    void parallel_steps_overlap_and_a_pause_hides_no_latency() {
        // Neither is answered until both have come.
        std::latch both(2);
        const RecordingServer meeting([&](const QByteArray&) {
            both.arrive_and_wait();
            return ok_response;
        });
        const JourneyServer server;
        const QJsonValue summary = server.summary(
            QString(R"({'group': 'All', 'requests': [{'parallel': [{'url': '%1'}, {'url': '%1'},
            {'url': '@/slow'}, {'group': 'Late', 'requests': [{'pause_s': 3}, {'url': '@/cookie'}]}]}]}, {'url': '@/after'})")
                .arg(meeting.url()));
        QCOMPARE(summary["ok"], 1);
        QCOMPARE(server.targets(), "/slow /cookie /after");
        VERIFY_CONTAINS(server.requests().last(), "sid=abc");
        const QJsonValue all = summary["groups"][0];
        QCOMPARE(all["statuses"], QJsonObject({{"200", 4}}));
        for (const double latency_ms :
             {all["latency_ms"]["max"].toDouble(), summary["latency_ms"]["max"].toDouble()}) {
            QVERIFY(latency_ms >= 299 && latency_ms < 3000);
        }
    }

    void a_failure_stops_the_vu_unless_it_continues() {
        const JourneyServer server;
        const QJsonValue summary = server.summary(R"(
            {'group': 'Lenient', 'on_failure': 'continue', 'requests': [
                {'url': '@/status/404', 'extract': {'e': {'json': '$.error'}}}, {'url': '@/${e}'}]},
            {'parallel': [{'url': '@/status/500'}]}, {'url': '@/never'})");
        QCOMPARE(server.targets(), "/status/404 /none /status/500");
        QCOMPARE(summary["errors"], QJsonObject({{"http_404", 1}}));
        QCOMPARE(summary["groups"][0]["failed"], 1);
    }

    void each_try_is_the_same_request_and_is_counted() {
        const JourneyServer server;
        const QJsonValue summary =
            server.summary("{'url': '@/third?${uuid}', 'retry': {'times': 2, 'backoff_s': 0.1}}");
        const QByteArrayList sent = server.requests();
        QCOMPARE(sent, QByteArrayList(3, sent.first()));
        QCOMPARE(summary["ok"], 1);
        QCOMPARE(summary["retried"], 2);
        QCOMPARE(summary["steps"][0]["errors"], QJsonObject({{"http_503", 2}}));
        QVERIFY(summary["latency_ms"]["min"].toDouble() >= 199);
        QCOMPARE(server.summary("{'url': '@/third', 'retry': {'times': 1}}")["failed"], 1);
        QCOMPARE(server.summary("{'url': '@/status/404', 'retry': {'times': 5}}")["steps"][0]["failed"], 1);
    }

    void a_once_step_is_repeated_only_until_it_succeeds() {
        const JourneyServer server;
        server.summary("{'once': true, 'url': '@/third'}, {'url': '@/status/500'}", 4);
        QCOMPARE(server.targets(), "/third /third /third /status/500 /status/500");
    }

    void failures_do_not_shorten_the_loop_that_the_verdict_sees() {
        const JourneyServer server;
        const SharedReport report =
            run(server.plan("{'repeat': 'vu % 2 ? 1 : 9', 'requests': [{'url': '@/status/503'}]}", 20));
        QCOMPARE(measured_passes(report->run, {}).front().steps.front().visits, 5.0);
    }

    void a_measured_share_comes_with_its_doubt() {
        const JourneyServer server;
        const SharedReport report =
            run(plan_of(R"({'profile': {'points': '0:50,5:50'}, 'seed': 1, 'requests': [
            {'if': 'Math.random() < 0.2', 'then': [{'url': '@/a'}]}, {'chance': 0.2, 'then': [{'url': '@/b'}]}]})",
                        server.url()));
        const MeanPass pass = measured_passes(report->run, {}).front();
        VERIFY_NEAR(pass.steps[0].visits * report->run.totals.sent, server.requests("GET /a").size(), 0.01);
        QVERIFY(pass.steps[0].doubt > 0 && pass.steps[1].doubt == 0);
        QCOMPARE(pass.ways.size(), 4U);
    }

    void vus_that_fail_between_requests_are_not_served() {
        const JourneyServer server;
        for (const char* steps : {"{'until': 'vu % 10 == 0', 'max': 2, 'requests': [{'url': '@/'}]}",
                                  "{'url': '@/'}, {'if': 'vu % 10', 'then': [{'script': 'fail()'}]}"}) {
            const Verdict verdict =
                as_if_on_time(
                    run(plan_of(QString("{'profile': {'points': '0:50,4:50'}, 'requests': [%1]}").arg(steps),
                                server.url())))
                    ->verdict;
            QVERIFY(verdict.at_least.value_or(0) < 10 &&
                    verdict.breaking_point.value_or(Estimate()).value < 10);
        }
    }

    void a_threshold_is_not_met_by_cutting_the_slow_short() {
        const JourneyServer server;
        const SharedReport report = as_if_on_time(
            run(plan_of(R"({'profile': {'points': '0:60,1:60'}, 'grace_s': 1, 'thresholds': {'p95_ms': 60000},
            'requests': [{'until': 'vu % 2', 'every_s': 30, 'requests': [{'url': '@/'}]}]})",
                        server.url())));
        QVERIFY(!report->thresholds.front().passed);
    }

    void a_timeout_is_one_requests_own() {
        const JourneyServer server;
        const QJsonValue summary = server.summary("{'url': '@/slow'}, {'url': '@/slow', 'timeout_s': 0.02}");
        QCOMPARE(summary["steps"][0]["ok"], 1);
        QCOMPARE(summary["steps"][1]["errors"], QJsonObject({{"timeout", 1}}));
    }

    void a_page_brings_its_own_resources_once() {
        const JourneyServer server;
        const QJsonValue summary = server.summary(
            "{'url': '@/page', 'resources': {'at_once': 1}}, {'url': '@/page', 'resources': true}");
        QCOMPARE(server.targets(), "/page /a.css /b.png /page");
        VERIFY_CONTAINS(server.requests().at(1), "Referer: " + server.url() + "/page");
        QCOMPARE(summary["steps"][0]["statuses"], QJsonObject({{"200", 3}}));
        QCOMPARE(summary["steps"][0]["ok"], 1);
        VERIFY_CONTAINS(summary["notes"][0].toString(), "left out");
        QCOMPARE(server.summary("{'url': '@/page?broken', 'resources': true}")["errors"],
                 QJsonObject({{"http_404", 1}}));
        const qsizetype before = server.requests("GET /status").size();
        QCOMPARE(server.summary("{'repeat': 2, 'on_failure': 'continue', 'requests': [{'url': "
                                "'@/page?broken', 'resources': true}]}")["steps"][0]["failed"],
                 2);
        QCOMPARE(server.requests("GET /status").size(), before + 2);
        QCOMPARE(server.summary("{'url': '@/page?broken', 'resources': {'except': 'status'}}")["ok"], 1);
    }

    void a_pace_caps_the_rate_of_all_users() {
        const JourneyServer server;
        run(plan_of(R"({'profile': {'unit': 'users', 'points': '0:8,1:8'}, 'threads': 2, 'grace_s': 0,
            'requests': [{'pace_s': 0.1, 'among': 'all'}, {'url': '@/'}]})",
                    server.url()));
        QVERIFY(!server.requests().isEmpty() && server.requests().size() <= 11);
    }

    void long_loops_end_with_the_run_and_overflow_no_stack() {
        const JourneyServer server;
        const SharedReport report = run(plan_of(
            R"({'profile': {'points': '0:4,0.5:4'}, 'grace_s': 0.5, 'variables': {'v': '..'}, 'requests': [
            {'url': '@/'}, {'repeat': 1000000000, 'on_failure': 'continue', 'requests': [{'url': '@/${v}'}]},
            {'url': '@/', 'extract': {'v': {'regex': '.'}}}]})",
            server.url()));
        QVERIFY(accounts_for_every_vu(report->run));
        QCOMPARE(report->run.totals.completed_here.ok(), 0);
        QCOMPARE(report->run.totals.completed_here.failures.of(Cause::Check), report->run.totals.sent);
        QCOMPARE(outcomes_of(report->run, {false, 1}).failed(), 0);
    }

    void shared_headers_wait_for_their_values() {
        const JourneyServer server;
        server.summary(
            R"({'url': '@/list', 'extract': {'t': {'json': '$.items[0].id'}}}, {'url': '@/b', 'headers': {'x-app': 'own'}})",
            1,
            R"('headers': {'X-App': '${app}', 'X-Token': '${t}'}, 'variables': {'app': 'plain'},
                          'environments': {'stage': {'app': 'staged'}}, 'environment': 'stage')");
        const QByteArrayList sent = server.requests();
        QVERIFY(sent[0].contains("X-App: staged") && !sent[0].contains("X-Token"));
        QVERIFY(sent[1].contains("x-app: own") && sent[1].contains("X-Token: 1") &&
                !sent[1].contains("staged"));
    }

    void a_user_leaves_at_a_stop_or_after_a_failure() {
        const JourneyServer server;
        const QJsonValue stopped = server.summary("{'url': '@/${vu}'}, {'if': 'vu == 2', 'then': "
                                                  "[{'parallel': [{'stop': 'user'}]}]}, {'url': '@/z'}",
                                                  5);
        QCOMPARE(server.targets(), "/1 /z /2");
        QCOMPARE(stopped["ok"], 2);

        Plan plan = server.plan("{'url': '@/status/500'}", 5);
        plan.scenarios.front().scenario().after_failure = Scenario::AfterFailure::Leave;
        run(plan);
        QCOMPARE(server.requests("GET /status").size(), 1);
    }

    void a_stop_or_a_failure_can_end_the_run() {
        const JourneyServer server;
        for (const QString keys : {"'requests': [{'url': '@/'}, {'stop': 'run'}]",
                                   "'after_failure': 'end_run', 'requests': [{'url': '@/status/500'}]"}) {
            const SharedReport report = run(
                plan_of("{'profile': {'points': '0:2,600:2'}, 'scenarios': [{" + keys + "}]}", server.url()));
            QVERIFY(accounts_for_every_vu(report->run) && report->run.totals.sent < 20);
            VERIFY_CONTAINS(report->run.info.notes.join(' '), "ended the run");
        }
    }

    void a_threshold_does_not_pass_because_failures_took_the_load_away() {
        for (const QString choice : {"leave", "end_run"}) {
            const JourneyServer server;
            Plan plan = server.plan("{'url': '@/status/${js:vu > 50 ? 500 : 200}'}", 100,
                                    "'thresholds': {'error_rate': 0.05}");
            plan.scenarios.front().scenario().after_failure =
                choice == "leave" ? Scenario::AfterFailure::Leave : Scenario::AfterFailure::EndRun;
            const SharedReport report = run(plan);
            QCOMPARE(report->run.totals.sent, 51);
            QCOMPARE(report->thresholds.at(0).passed, std::nullopt);
            VERIFY_CONTAINS(report->run.info.notes.join(' '), "failure");
        }
    }

    void users_who_have_left_are_no_load() {
        const JourneyServer server;
        const SharedReport report =
            run(plan_of(R"({'profile': {'unit': 'users', 'points': '0:1,2:20'}, 'requests': [
            {'url': '@/', 'think_s': 0.1}, {'if': 'user_number > 2', 'then': [{'stop': 'user'}]}]})",
                        server.url()));
        QCOMPARE_LE(report->run.profile.peak(), 10);
    }

    void a_group_that_a_stop_ends_still_has_its_time_checked() {
        const JourneyServer server;
        QCOMPARE(
            server.summary(
                "{'group': 'G', 'max_ms': 50, 'requests': [{'url': '@/slow'}, {'stop': 'user'}]}")["failed"],
            1);
    }

    void vus_with_no_request_do_not_lower_a_threshold_on_latency() {
        const JourneyServer server;
        const SharedReport report = run(server.plan("{'if': 'vu % 10 == 0', 'then': [{'url': '@/slow'}]}", 30,
                                                    "'thresholds': {'p50_ms': 100, 'mean_ms': 100}"));
        for (const ThresholdResult& result : report->thresholds) {
            QVERIFY(result.value >= 299);
        }
    }

    void a_trial_hides_a_basic_login_that_is_extracted() {
        const JourneyServer server;
        const QString text =
            text_of(try_once(server.plan(R"({'url': '@/', 'auth': {'user': 'bob', 'password': 'hunterpw'},
            'extract': {'h': {'in': 'request.headers', 'regex': 'Authorization: (.+)'}}})"),
                             {0}, {}, StopFlag())
                        .value());
        VERIFY_CONTAINS(text, "${h} = Basic");
        QVERIFY(!text.contains("Ym9i"));
    }

    void steps_after_a_stop_are_visited_less() {
        const Plan plan = plan_of("{'profile': {'points': '0:1,1:1'}, 'requests': [{'url': '@/a'}, "
                                  "{'chance': 0.25, 'then': [{'stop': 'user'}]}, {'url': '@/b'}]}",
                                  "http://127.0.0.1:1");
        QCOMPARE(steps_per_vu(plan), 1.75);
    }

    void a_trial_shows_the_way_that_it_took() {
        const JourneyServer server;
        const QString text =
            text_of(try_once(server.plan(R"({'if': 'vu > 5', 'else': [{'pause_s': 0.01}, {'url': '@/a'}]},
            {'script': 'console.log(`got`, response.status)'}, {'repeat': 2, 'requests': [{'url': '@/b'}]})"),
                             {0}, {}, StopFlag())
                        .value());
        for (const char* line :
             {"If vu > 5: Else", "Pause 0.01 s: waits 10 ms", "Script: got 200", "Repeat 2 times: round 2"}) {
            VERIFY_CONTAINS(text, line);
        }
    }
};

KNEEPOINT_SUITE(JourneysTest)

} // namespace kneepoint::test::journeys_test

#include "core/plan/mean_vu.h"
#include "journeys_test.moc"
