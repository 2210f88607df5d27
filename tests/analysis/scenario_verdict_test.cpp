#include "core/demo/demo_server.h"
#include "core/plan/scenarios.h"
#include "tests/support/checks.h"

namespace kneepoint::test::scenario_verdict_test {

/// Verdicts on VUs that differ, or have several steps, against real servers.
class ScenarioVerdictTest : public QObject {
    Q_OBJECT

private slots:
    void steps_that_share_a_server_break_at_its_capacity_over_their_number() {
        const auto server = DemoServer::start({.workers = 8, .service_ms = 20, .queue = 200}, 0).value();
        Plan plan = plan_for(server->url(), "0:0,14:220");
        plan.requests.resize(4, plan.requests[0]);
        const SharedReport report = run(plan);
        VERIFY_NEAR(report->verdict.breaking_point.value().value, 100.0, 8);
        QVERIFY2(report->verdict.breaking_point->high >= 98, qPrintable(report->wording.whole()));
    }

    void steps_on_two_full_servers_break_at_the_smaller_capacity() {
        const auto roomy = DemoServer::start({.workers = 6, .service_ms = 20, .queue = 50}, 0).value();
        const auto narrow = DemoServer::start({.workers = 4, .service_ms = 20, .queue = 50}, 0).value();
        Plan plan = plan_for(roomy->url(), "0:0,8:500,14:500");
        plan.requests.push_back({.url = narrow->url()});
        VERIFY_NEAR(run(plan)->verdict.breaking_point.value().value, 200.0, 8);
    }

    void a_slow_scenario_that_joins_is_no_queue() {
        const auto quick = DemoServer::start({.workers = 100, .service_ms = 20}, 0).value();
        const auto slow = DemoServer::start({.workers = 100, .service_ms = 200}, 0).value();
        Plan plan{
            .requests = {{.url = quick->url()}, {.url = slow->url()}},
            .scenarios = {{.name = "Quick", .steps = 1, .profile = Profile({{0, 50}, {8, 50}})},
                          {.name = "Slow", .steps = 1, .profile = Profile({{3, 0}, {4, 100}, {8, 100}})}}};
        total_up(plan);
        const SharedReport report = run(plan);
        QVERIFY2(!report->verdict.trouble_rate, qPrintable(report->wording.whole()));
    }
};

KNEEPOINT_SUITE(ScenarioVerdictTest)

} // namespace kneepoint::test::scenario_verdict_test

#include "scenario_verdict_test.moc"
