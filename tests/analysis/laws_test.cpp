#include "core/report/summary_json.h"
#include "tests/support/checks.h"
#include "tests/support/random_case.h"

#include <QRegularExpression>

namespace kneepoint::test::laws_test {

namespace {

/// No figure may be further above the truth than this, but for the run's own sampling error.
constexpr double max_excess = 0.05;
/// Two estimates of one capacity agree within this, likewise.
constexpr double max_difference = 0.03;

double ceiling_of(const RandomCase& drawn) {
    return drawn.capacity * (1 + max_excess + 3 * drawn.sampling_error);
}

/// A case, and what was said of it.
struct Judged : RandomCase {
    SharedReport report;
    QJsonObject summary;

    std::optional<double> figure(const char* key) const {
        const QJsonValue value = summary["breaking_point"][QLatin1String(key)];
        return value.isDouble() ? std::optional(value.toDouble()) : std::nullopt;
    }
};

Judged judged(RandomCase drawn, std::optional<double> live_at_s = {}) {
    drawn.plan.thresholds = {{"min_capacity", ceiling_of(drawn)}};
    const SharedReport report =
        analyse(live_at_s ? drawn.server.live_run(drawn.plan, drawn.seed, *live_at_s) : drawn.run());
    return {std::move(drawn), report, summary_json(*report)};
}

/// The first `count` cases that suit a law.
std::vector<RandomCase> cases_where(std::size_t count, const std::function<bool(const RandomCase&)>& suits) {
    std::vector<RandomCase> cases;
    for (std::uint64_t seed = 0; cases.size() < count; ++seed) {
        if (RandomCase drawn = random_case(seed); suits(drawn)) {
            cases.push_back(std::move(drawn));
        }
    }
    return cases;
}

/// The laws that run a case again leave out the few that take most of the time.
bool is_quick_rate(const RandomCase& drawn) {
    return !is_closed(drawn.plan) && drawn.capacity < 1000;
}

bool has_burst_allowance(const RandomCase& drawn) {
    return std::isfinite(drawn.server.limit_per_s) && !drawn.server.limit_delays;
}

/// Prints each case that breaks a law, so that one run of the test shows them all.
class Breaches {
public:
    void check(bool holds, const Judged& each, const QString& remark = {}) {
        if (!holds) {
            ++count_;
            qInfo().noquote() << QString("Seed %1. %2\n    Said: %3 %4")
                                     .arg(each.seed)
                                     .arg(each.description, each.report->wording.whole(), remark);
        }
    }

    int count() const { return count_; }

private:
    int count_ = 0;
};

} // namespace

/// What no verdict may say, whatever the server, the plan and the profile.
class LawsTest : public QObject {
    Q_OBJECT

    std::vector<Judged> all_;

    /// The number of cases whose breaking point, as a share of the true one, is moved by the change.
    int moved_by(const std::function<RandomCase(const RandomCase&)>& change) const {
        Breaches breaches;
        int left = 20;
        for (const Judged& first : all_) {
            if (!first.overloads || !is_quick_rate(first) || left-- <= 0) {
                continue;
            }
            const Judged second = judged(change(first));
            const auto before = first.figure("rate");
            const auto after = second.figure("rate");
            breaches.check(before && after &&
                               std::abs(*after / second.capacity - *before / first.capacity) <=
                                   max_difference + 4 * first.sampling_error,
                           second, "\n    Before: " + first.report->wording.whole());
        }
        return breaches.count();
    }

private slots:
    void initTestCase() {
        for (std::uint64_t seed = 0; seed < 120; ++seed) {
            all_.push_back(judged(random_case(seed)));
        }
    }

    /// Without this, a verdict that never said anything would obey every other law.
    void seven_overloads_in_eight_give_their_breaking_point() {
        Breaches breaches;
        for (const Judged& each : all_) {
            const double error = std::abs(each.figure("rate").value_or(0) / each.capacity - 1);
            breaches.check(!each.overloads || error <= max_difference + 3 * each.sampling_error, each);
        }
        QCOMPARE_LE(8 * breaches.count(), std::ranges::count_if(all_, &Judged::overloads));
    }

    // A head start, a vague limit below a clear one, a step that takes from another, and users who are lucky.
    void hard_cases_are_not_flattered() {
        Breaches breaches;
        for (const std::uint64_t seed : {10'226, 10'342, 20'298, 20'436}) {
            const Judged each = judged(random_case(seed));
            breaches.check(each.figure("rate").value_or(0) <= 1.05 * each.capacity, each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void a_light_load_gives_no_breaking_point() {
        Breaches breaches;
        for (const Judged& each : all_) {
            breaches.check(each.overloads || !each.figure("rate"), each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void at_least_is_never_above_what_was_offered_or_the_capacity() {
        Breaches breaches;
        for (const Judged& each : all_) {
            // The profile, not the count of some second, so that a lucky one is caught. 1% is for rounding.
            const double offered = is_closed(each.plan) ? INFINITY : 1.01 * total_profile(each.plan).peak();
            breaches.check(each.figure("at_least").value_or(0) <= std::min(offered, ceiling_of(each)), each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void at_least_needs_a_load_that_lasts_one_whole_vu() {
        Breaches breaches;
        for (const RandomCase& drawn : cases_where(20, [](const RandomCase& each) {
                 return is_quick_rate(each) && each.capacity > 20 && !each.plan.names_scenarios() &&
                        step_count(each.plan) > 1;
             })) {
            // No two steps are ever under way together, so nothing shows that the server can take them all.
            RandomCase brief = with_more_think(drawn, 8);
            curve_of(brief.plan.load) = profile("0:1,4:1").scaled(1, 1.2 * brief.capacity);
            brief.description += "; in place of that profile, 1.2 times the capacity for 4 s";
            const Judged each = judged(brief);
            breaches.check(each.figure("at_least").value_or(0) <= ceiling_of(each), each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void kept_up_is_never_said_of_an_overload() {
        const QRegularExpression kept_up("(kept|keeps) up", QRegularExpression::CaseInsensitiveOption);
        Breaches breaches;
        for (const Judged& each : all_) {
            breaches.check(!each.overloads || !each.report->wording.whole().contains(kept_up), each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void min_capacity_never_passes_above_the_true_capacity() {
        Breaches breaches;
        for (const Judged& each : all_) {
            breaches.check(each.report->thresholds.at(0).passed != true, each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void a_live_verdict_claims_no_more_than_the_true_capacity() {
        Breaches breaches;
        // Until an allowance is used up, nobody can tell it from capacity.
        for (const RandomCase& drawn : cases_where(30, [](const RandomCase& each) {
                 return is_quick_rate(each) && each.overloads && !has_burst_allowance(each);
             })) {
            const Judged each = judged(drawn, 0.8 * duration_s(drawn.plan));
            breaches.check(std::max(each.figure("rate"), each.figure("at_least")) <= ceiling_of(each), each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void slowing_everything_divides_the_breaking_point() {
        QCOMPARE(moved_by([](const RandomCase& each) { return slowed(each, 3); }), 0);
    }

    void think_time_does_not_move_the_breaking_point() {
        QCOMPARE(moved_by([](const RandomCase& each) { return with_more_think(each, 1); }), 0);
    }

    void splitting_a_scenario_does_not_move_the_breaking_point() {
        QCOMPARE(moved_by(with_scenario_split), 0);
    }

    void a_free_step_does_not_move_the_breaking_point() { QCOMPARE(moved_by(with_free_step), 0); }

    void the_connection_cap_is_never_evidence_against_the_server() {
        const auto connections_needed = [](const RandomCase& each) {
            // Little's law, at the peak.
            const std::vector<double> shares = shares_of(each.plan);
            double latency_s = 0;
            for (std::size_t step = 0; step < each.server.steps.size(); ++step) {
                latency_s += shares[*scenario_index_of(each.plan, step_at(each.plan, step).id)] *
                             each.server.steps[step].cost_s;
            }
            return total_profile(each.plan).peak() * latency_s;
        };
        Breaches breaches;
        for (RandomCase drawn : cases_where(20, [&](const RandomCase& each) {
                 return is_quick_rate(each) && !each.overloads && connections_needed(each) >= 4;
             })) {
            drawn.plan.max_connections = static_cast<int>(0.6 * connections_needed(drawn));
            drawn.description += QString("; at most %1 connections").arg(*drawn.plan.max_connections);
            const Judged each = judged(drawn);
            breaches.check(!each.figure("rate") && each.summary["generator_limited"].toBool(), each);
        }
        QCOMPARE(breaches.count(), 0);
    }

    void a_model_that_does_not_fit_predicts_nothing() {
        // Twice the error that a prediction of an unseen profile is allowed.
        constexpr double max_misfit = 0.2;
        Breaches breaches;
        // Below 50 VU/s, the count of one second is too noisy to show a misfit.
        for (RandomCase drawn : cases_where(15, [](const RandomCase& each) {
                 return is_quick_rate(each) && each.capacity > 50 && each.overloads &&
                        std::isfinite(each.server.resources[0].queue) &&
                        each.server.resources[0].workers >= 4;
             })) {
            // The capacity jumps about with no period and no regard to the load, which no model describes.
            const std::array factors{1.0, 0.25, 0.75, 0.25, 1.0, 0.5, 0.25, 1.0, 0.25, 0.75, 1.0, 0.25};
            for (std::size_t i = 0; i < factors.size(); ++i) {
                drawn.server.scalings.push_back({duration_s(drawn.plan) * static_cast<double>(i) / 12,
                                                 factors.at((i + drawn.seed) % factors.size())});
            }
            drawn.description += "; between a quarter and all of its workers, changing twelve times";
            const Judged each = judged(drawn);
            const QJsonValue misfit = each.summary["models"][0]["score"]["throughput_error"];
            breaches.check(!predictor_of(*each.report) || misfit.toDouble(INFINITY) <= max_misfit, each,
                           QString("It predicts from a fit that is %1 off.").arg(misfit.toDouble()));
        }
        QCOMPARE(breaches.count(), 0);
    }
};

KNEEPOINT_SUITE(LawsTest)

} // namespace kneepoint::test::laws_test

#include "laws_test.moc"
