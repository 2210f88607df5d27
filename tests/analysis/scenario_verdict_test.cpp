#include "tests/support/checks.h"
#include "tests/support/simulated_server.h"

namespace kneepoint::test::scenario_verdict_test {

/// Verdicts on VUs that differ, or have several steps.
class ScenarioVerdictTest : public QObject {
    Q_OBJECT

private slots:
    void steps_that_share_a_server_break_at_its_capacity_over_their_number() {
        const SimulatedServer server{.resources = {{.workers = 8, .queue = 200}},
                                     .steps = {{0, 0.02}, {0, 0.02}, {0, 0.02}, {0, 0.02}}};
        Plan plan = plan_for("localhost", "0:0,14:220");
        repeat_first_step(plan, 4);
        const SharedReport report = analyse(server.run(plan, 0));
        VERIFY_NEAR(report->verdict.breaking_point.value().value, 100.0, 8);
        QVERIFY2(report->verdict.breaking_point->high >= 98, qPrintable(report->wording.whole()));
    }

    void steps_on_two_full_servers_break_at_the_smaller_capacity() {
        const SimulatedServer server{.resources = {{.workers = 6, .queue = 50}, {.workers = 4, .queue = 50}},
                                     .steps = {{0, 0.02}, {1, 0.02}}};
        Plan plan = plan_for("localhost/roomy", "0:0,8:500,14:500");
        add_step(plan, {.url = "localhost/narrow"});
        VERIFY_NEAR(analyse(server.run(plan, 0))->verdict.breaking_point.value().value, 200.0, 8);
    }

    void a_slow_scenario_that_joins_is_no_queue() {
        const SimulatedServer server{.resources = {{.workers = 100}, {.workers = 100}},
                                     .steps = {{0, 0.02}, {1, 0.2}}};
        Plan plan = plan_with({{.url = "localhost/quick"}, {.url = "localhost/slow"}});
        split_into_scenarios(plan, {{"Quick", 1}, {"Slow", 1}});
        plan.scenarios[0].scenario().share = RateLoad{profile("0:50,8:50")};
        plan.scenarios[1].scenario().share = RateLoad{Profile({{3, 0}, {4, 100}, {8, 100}})};
        const SharedReport report = analyse(server.run(plan, 0));
        QVERIFY2(!report->verdict.trouble_rate, qPrintable(report->wording.whole()));
    }
};

KNEEPOINT_SUITE(ScenarioVerdictTest)

} // namespace kneepoint::test::scenario_verdict_test

#include "scenario_verdict_test.moc"
