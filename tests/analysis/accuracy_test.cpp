#include "core/experiments/search.h"
#include "core/stats/descriptive.h"
#include "tests/support/accuracy.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_prober.h"

namespace kneepoint::test::accuracy_test {

#define VERIFY_AT_MOST(value, limit)                                                                         \
    if (const double found = (value); found > (limit)) {                                                     \
        QFAIL(qPrintable(QString("%1 is above %2").arg(found).arg(limit)));                                  \
    }

class AccuracyTest : public QObject {
    Q_OBJECT

    /// Those that neither lose VUs below their capacity, nor collapse after a stall.
    const std::vector<ServerKind> queueing{ServerKind::Constant, ServerKind::Limiter, ServerKind::Random,
                                           ServerKind::HeavyTail, ServerKind::Distant};

private slots:
    void initTestCase_data() {
        QTest::addColumn<double>("capacity");
        QTest::newRow("q = 100") << 100.0;
        QTest::newRow("q = 1000") << 1000.0;
    }

    void the_breaking_point_is_close_and_its_interval_holds_the_truth_data() {
        QTest::addColumn<ServerKind>("kind");
        QTest::addColumn<LoadShape>("shape");
        QTest::addColumn<double>("limit_at_100");
        QTest::addColumn<double>("limit_at_1000");
        const auto add = [](ServerKind kind, LoadShape shape, double at_100, double at_1000) {
            QTest::newRow(qPrintable(name_of(kind) + ", " + name_of(shape)))
                << kind << shape << at_100 << at_1000;
        };
        for (const LoadShape shape : {LoadShape::Ramp, LoadShape::Steps, LoadShape::Trapezoid}) {
            add(ServerKind::Constant, shape, 0.01, 0.01);
            add(ServerKind::Limiter, shape, 0.01, 0.01);
            add(ServerKind::Distant, shape, 0.01, 0.01);
            add(ServerKind::Random, shape, 0.05, 0.015);
            add(ServerKind::HeavyTail, shape, 0.16, 0.07);
        }
        // A collapse that a sudden load sets off shows too little of its capacity: see docs/models.md.
        add(ServerKind::Collapse, LoadShape::Ramp, 0.18, 0.08);
        add(ServerKind::Pool, LoadShape::Ramp, 0.1, 0.03);
    }

    void the_breaking_point_is_close_and_its_interval_holds_the_truth() {
        QFETCH_GLOBAL(double, capacity);
        QFETCH(ServerKind, kind);
        QFETCH(LoadShape, shape);
        QFETCH(double, limit_at_100);
        QFETCH(double, limit_at_1000);
        const CapacityAccuracy accuracy =
            capacity_accuracy(kind, capacity, shape, capacity == 100 ? 3 * seeds_a_case : seeds_a_case);
        VERIFY_AT_MOST(accuracy.p90_error, capacity == 100 ? limit_at_100 : limit_at_1000)
        VERIFY_AT_MOST(1 - accuracy.coverage, 0.1 + 1e-9)
    }

    void what_is_not_a_knee_gives_no_number() {
        QFETCH_GLOBAL(double, capacity);
        VERIFY_AT_MOST(share_reached(queueing, capacity, 0.7), 0.01)
        VERIFY_AT_MOST(share_reached(queueing, capacity, 0.7, add_errors), 0.01)
        VERIFY_AT_MOST(share_reached(queueing, capacity, 0.7, add_stall), 0.04)
        VERIFY_AT_MOST(share_reached({ServerKind::Random}, capacity, 0.7,
                                     [](auto& server, int seed) { server.warm_at_s = 10 + seed; }),
                       0.01)
        VERIFY_AT_MOST(share_reached({ServerKind::Random}, capacity, 0.7,
                                     [](auto& server, int seed) { server.login_ends_s = 10 + seed; }),
                       0.01)
    }

    void a_knee_just_under_the_peak_is_found() {
        QFETCH_GLOBAL(double, capacity);
        VERIFY_AT_MOST(1 - share_reached({ServerKind::Constant, ServerKind::Limiter, ServerKind::Distant},
                                         capacity, 1.25),
                       0.05)
    }

    void a_ramp_predicts_other_shapes_far_better_than_the_linear_models() {
        QFETCH_GLOBAL(double, capacity);
        for (const ServerKind kind : server_kinds) {
            const auto errors = prediction_errors(kind, capacity);
            // A heavy tail's own noise is above the usual limit, so the model must match a real rerun.
            const double limit = kind == ServerKind::HeavyTail ? 1.05 * rerun_error(kind, capacity)
                                 : capacity == 100             ? 0.18
                                                               : 0.07;
            VERIFY_AT_MOST(errors.at(nullptr), limit)
            VERIFY_AT_MOST(errors.at(nullptr),
                           0.65 * std::min(errors.at(find_model("impulse")), errors.at(find_model("lti"))))
        }
    }

    void linearity_holds_at_half_the_capacity_and_fails_above_it() {
        QFETCH_GLOBAL(double, capacity);
        VERIFY_AT_MOST(share_misjudged(server_kinds, capacity, 0.5, true), 0.01)
        VERIFY_AT_MOST(share_misjudged(server_kinds, capacity, 1.5, false), 0.01)
        VERIFY_AT_MOST(share_misjudged({ServerKind::Limiter}, capacity / 10, 100, false), 0.01)
    }

    void a_search_finds_the_capacity_under_its_ceiling_and_in_its_time() {
        QFETCH_GLOBAL(double, capacity);
        std::vector<double> errors;
        for (int seed = 0; seed < seeds_a_case; ++seed) {
            SimulatedServer server = server_of(ServerKind::Random, capacity, seed);
            SimulatedProber prober(server, seed);
            const SearchOptions options{capacity * std::array{1.3, 3.0, 50.0, 1000.0}.at(seed % 4)};
            const Search found = search_capacity(prober, options).value();
            QVERIFY(std::ranges::max(found.probes, {}, &SearchProbe::rate).rate <= options.max_rate);
            QVERIFY(prober.elapsed_s() <= 160);
            errors.push_back(
                std::abs(found.verdict.breaking_point.value_or(Estimate()).value / capacity - 1));
        }
        VERIFY_AT_MOST(quantile(errors, 0.9), capacity == 100 ? 0.04 : 0.015)
    }
};

KNEEPOINT_SUITE(AccuracyTest)

} // namespace kneepoint::test::accuracy_test

#include "accuracy_test.moc"
