#include "core/demo/demo_server.h"
#include "core/report/answers.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/summary_text.h"
#include "tests/support/checks.h"
#include "tests/support/plans.h"
#include "tests/support/scripted_server.h"

namespace kneepoint::test::conclusions_test {

namespace {

double number_before(const QString& words, const QString& text) {
    return QRegularExpression(R"(([\d.]+) )" + words).match(text).captured(1).toDouble();
}

} // namespace

/// What is concluded from real runs that the simulated server cannot act out.
class ConclusionsTest : public QObject {
    Q_OBJECT

private slots:
    void reconnects_in_the_overload_are_no_requests_at_the_limit() {
        const auto demo = start_demo_server({.workers = 2, .queue = 10}, 0).value();
        const Answer limit =
            answers_of(*run(example_plan("websocket", demo->url().chopped(1), "0:0,12:240")))[0];
        VERIFY_NEAR(number_before("VU/s", limit.value), 100.0, 5);
        VERIFY_NEAR(number_before("requests/s", limit.sentence), 100.0, 12);
    }

    void a_model_ends_a_vu_when_its_websocket_closes() {
        const auto demo = start_demo_server({.workers = 2, .queue = 10}, 0).value();
        const SharedReport report = run(plan_of("{'requests': [{'websocket': '@/chat', 'requests': [{'send': "
                                                "'a${vu}', 'await': 'a${vu}'}, {'pause_s': 3}]}], "
                                                "'timeout_s': 2, 'profile': {'points': '0:0,12:200'}}",
                                                demo->url().chopped(1)));
        QVERIFY2(report->best_model() != nullptr, qPrintable(report->wording.whole()));
        const Score score = report->simulations.front().score.value();
        QVERIFY2(score.throughput_error < 0.1 && std::abs(score.failed_error) < 0.03,
                 qPrintable(summary_text(*report)));
    }

    void a_batching_server_holds_a_full_batch_at_its_limit() {
        const auto demo = start_demo_server({}, 0).value();
        Plan plan = example_plan("language-model", demo->url().chopped(1), "0:0,30:18");
        plan.monitors = plan_of("{'requests': [{'url': '@'}], 'profile': {'points': '0:1,1:1'}, 'monitor': "
                                "[{'url': '@/metrics'}]}",
                                demo->url().chopped(1))
                            .monitors;
        const SharedReport report = run(plan);
        VERIFY_NEAR(number_before("users at once", answers_of(*report)[0].sentence), 7.0, 1.01);
        VERIFY_CONTAINS(cause_sentence(report->run, *report), "The batch of chats is full, 8 of 8");
    }

    void failures_that_a_retry_always_mends_fail_no_vu_and_are_told() {
        std::atomic<int> count = 0;
        const RecordingServer server(
            [&](const QByteArray&) { return respond_with("", {}, ++count % 4 == 0 ? 503 : 200); });
        const SharedReport report = run(plan_of("{'requests': [{'url': '@', 'retry': {'times': 1, "
                                                "'backoff_s': 0}}], 'profile': {'points': '0:10,6:10'}}",
                                                server.url()));
        QCOMPARE(report->verdict.kind, Verdict::Kind::NotReached);
        QVERIFY(report->verdict.failure_share < 0.02);
        VERIFY_CONTAINS(report->wording.detail, "failed requests were sent again");
    }

    void users_who_leave_at_once_are_not_called_none() {
        const ScriptedServer server(ok_response);
        const SharedReport report =
            run(plan_of("{'scenarios': [{'name': 'A', 'loops': 4, 'requests': [{'url': '@'}], "
                        "'profile': {'unit': 'users', 'points': '0:0,3:50,9:50'}}]}",
                        server.url()));
        VERIFY_CONTAINS(report->wording.detail, "The users left so soon");
    }
};

KNEEPOINT_SUITE(ConclusionsTest)

} // namespace kneepoint::test::conclusions_test

#include "conclusions_test.moc"
