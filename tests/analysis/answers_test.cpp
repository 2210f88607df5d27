#include "core/report/answers.h"
#include "core/report/csv_report.h"
#include "core/report/summary_json.h"
#include "core/report/summary_text.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_server.h"
#include "tests/support/suite.h"

#include <QTest>

namespace kneepoint::test::answers_test {

class AnswersTest : public QObject {
    Q_OBJECT

    /// The server takes 50 VU/s, since `/pay` has five workers of 100 ms.
    static SharedReport overload() {
        const SimulatedServer server{.resources = {{.workers = 5}},
                                     .steps = {{std::nullopt, 0.01}, {0, 0.1}}};
        return analyse(server.run(plan_of("{'profile': {'points': '0:0,30:100'}, 'timeout_s': 60, "
                                          "'thresholds': {'p95_ms': 500, 'p50_ms': 400}, "
                                          "'requests': [{'url': '@/look', 'think_s': 2}, {'url': '@/pay'}]}",
                                          "http://localhost"),
                                  1));
    }

private slots:
    void the_answers_give_the_limit_every_missed_goal_and_the_step() {
        const auto [capacity, goals, cause] = answers_of(*overload());
        VERIFY_NEAR(capacity.value.section(' ', 0, 0).toDouble(), 50.0, 1);
        VERIFY_NEAR(capacity.sentence.section(' ', 2, 2).toDouble(), 100.0, 2);
        QCOMPARE_LE(goals.value.section(' ', 0, 0).toDouble(), 60.0);
        VERIFY_CONTAINS(goals.sentence, "2 of 2 goals");
        QCOMPARE(cause.value, "GET /pay");
    }

    void the_headroom_is_a_multiple_of_a_known_peak_only_while_that_is_expected() {
        Run run = overload()->run;
        run.plan.peak = {"yesterday's peak", 20};
        run.plan.expected_rate = 20;
        VERIFY_CONTAINS(summary_text(*analyse(run)).simplified(),
                        QRegularExpression(R"(You can take 2\.[3-5]\d? times yesterday's peak)"));
        run.plan.expected_rate = 25;
        QVERIFY(!summary_text(*analyse(run)).contains("yesterday"));
    }

    void a_steps_rate_is_never_more_than_the_server_served() {
        const SharedReport report = overload();
        const double rate = QJsonValue(summary_json(*report))["steps"][1]["requests_per_s"].toDouble();
        VERIFY_NEAR(rate, 1500 / report->run.info.observed_s, 1e-6);
        QCOMPARE_LT(rate, 45.0);
        VERIFY_NEAR(csv_column(steps_csv(report->run), "requests_per_s").at(1), rate, 0.001);
    }
};

KNEEPOINT_SUITE(AnswersTest)

} // namespace kneepoint::test::answers_test

#include "answers_test.moc"
