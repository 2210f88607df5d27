#include "core/experiments/spike_recovery.h"
#include "core/plan/patience.h"
#include "core/report/model_wording.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_prober.h"

namespace kneepoint::test::recovery_test {

/// Two workers of 100 ms.
const SimulatedServer twenty{.backends = {{2, 0.1}}};

Plan retrying(const QString& points, int retries, double timeout_s = 1) {
    Plan plan = plan_for("localhost", points);
    set_patience(plan, timeout_s, retries);
    return plan;
}

/// Whether the server is back ten minutes after a spike of four times its capacity.
bool comes_back(const SimulatedServer& server, Plan plan, double rate) {
    const double top = 4 * server.capacity();
    share_load(plan, RateLoad{Profile({{0, top}, {3, top}, {3, rate}, {600, rate}})});
    const Run run = server.run(plan, 1);
    return std::ranges::any_of(std::span(run.series).subspan(590, 10), [&](const Second& each) {
        return each.planned_here.ok > 0 && each.planned_here.failures.total() == 0;
    });
}

SpikeRecovery tested(const SimulatedServer& server, const Plan& plan, double seconds, double max_rate = 0) {
    SimulatedProber prober(server, 1, plan);
    const RecoveryOptions options =
        recovery_options(plan, max_rate > 0 ? max_rate : 5 * server.capacity(), seconds);
    SpikeRecovery result = test_recovery(prober, options).value();
    if (prober.elapsed_s() > options.longest_s()) {
        result.wording = {"It took too long"};
        result.metastable.reset();
    }
    return result;
}

class RecoveryTest : public QObject {
    Q_OBJECT

private slots:
    void the_rate_is_within_a_tenth_of_what_long_trials_show_data() {
        QTest::addColumn<int>("workers");
        QTest::addColumn<int>("retries");
        QTest::addColumn<double>("timeout_s");
        QTest::addColumn<double>("seconds");
        QTest::newRow("two retries") << 2 << 2 << 1.0 << 5.0;
        QTest::newRow("in a hurry") << 2 << 2 << 1.0 << 3.0;
        QTest::newRow("one retry") << 6 << 1 << 0.5 << 4.0;
        QTest::newRow("four retries") << 10 << 4 << 2.0 << 10.0;
    }

    void the_rate_is_within_a_tenth_of_what_long_trials_show() {
        QFETCH(int, workers);
        QFETCH(int, retries);
        QFETCH(double, timeout_s);
        QFETCH(double, seconds);
        const SimulatedServer server{.backends = {{workers, 0.1}}};
        const Plan plan = retrying("0:1,1:1", retries, timeout_s);
        const SpikeRecovery result = tested(server, plan, seconds);
        QVERIFY2(result.metastable == true && result.recovers_below, qPrintable(result.wording.whole()));
        const double rate = result.recovers_below->value;
        QVERIFY2(comes_back(server, plan, 0.9 * rate) && !comes_back(server, plan, 1.1 * rate),
                 qPrintable(result.wording.whole()));
    }

    void a_server_with_a_short_queue_recovers_at_once() {
        SimulatedServer bounded = twenty;
        bounded.queue = 5;
        const SpikeRecovery result = tested(bounded, retrying("0:1,1:1", 2), 5);
        QVERIFY(result.metastable == false);
        QCOMPARE(result.wording.headline, "Recovers at once");
        QCOMPARE(result.recovers_below->value, result.capacity.verdict.breaking_point->value);
    }

    void a_plain_queue_that_drains_slowly_is_not_metastable() {
        const SpikeRecovery result = tested(twenty, retrying("0:1,1:1", 0), 5);
        QVERIFY2(result.metastable == false, qPrintable(result.wording.whole()));
        VERIFY_CONTAINS(result.wording.detail, "no retries");
    }

    void a_server_that_is_catching_up_is_not_called_down() {
        SimulatedServer collapsing = twenty;
        collapsing.slowdown = 0.05;
        const SpikeRecovery result = tested(collapsing, retrying("0:1,1:1", 0, 10), 10);
        QVERIFY2(result.metastable == true, qPrintable(result.wording.whole()));
        for (const SpikeTrial& trial : result.trials) {
            QVERIFY2(trial.recovered != false || trial.throughput < 1.05 * trial.rate,
                     qPrintable(result.wording.whole()));
        }
    }

    void a_test_that_cannot_set_retries_off_claims_nothing() {
        QVERIFY(!tested(twenty, retrying("0:1,1:1", 2, 60), 3).metastable);
        QVERIFY(!tested(twenty, retrying("0:1,1:1", 2), 5, 10).metastable);
    }

    void a_spike_at_the_start_is_no_cold_start() {
        const SharedReport report = analyse(twenty.run(retrying("0:60,1:60,1:5.3,24:5.3", 2), 1));
        QVERIFY2(!report->verdict.cold_until_s, qPrintable(report->wording.whole()));
    }

    void a_ramp_predicts_that_a_spike_keeps_the_server_down() {
        const SharedReport ramp = analyse(twenty.run(retrying("0:0,40:40", 0, 10), 1));
        const Predictor predictor = predictor_of(*ramp).value();
        for (const auto& [rate, retries] : {std::pair(12, 2), {12, 0}, {4, 2}}) {
            const Plan spike = retrying(QString("0:%1,5:%1,5:60,8:60,8:%1,90:%1").arg(rate), retries);
            const Run measured = twenty.run(spike, 1);
            const Prediction predicted = predict(predictor, measured.profile, Client(spike));
            double failed = 0;
            for (const SimulatedSecond& second : predicted.chosen().seconds) {
                failed += second.failed;
            }
            VERIFY_NEAR(failed, measured.totals.completed_here.failed(), 0.05 * measured.totals.sent);
            QCOMPARE(word_prediction(predictor, predicted).detail.contains("still down at the end"),
                     rate == 12 && retries == 2);
        }
    }
};

KNEEPOINT_SUITE(RecoveryTest)

} // namespace kneepoint::test::recovery_test

#include "recovery_test.moc"
