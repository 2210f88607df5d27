#include "core/analysis/evidence.h"

#include "core/stats/descriptive.h"

#include <algorithm>

namespace kneepoint {
namespace {

/// Less added latency than this is a busy machine's noise, however quick the server.
constexpr double least_slowdown_ms = 5;

/// The pauses within a VU, which delay its end but are no part of its latency.
double inner_think_ms(const Plan& plan, double Think::*bound) {
    return 1000 * sum_over_vu(plan, [&](const Request& request, bool is_last) {
               return is_last ? 0 : request.think.*bound;
           });
}

double unanswered(const Second& second) {
    return static_cast<double>(second.sent - second.planned_here.ok -
                               second.planned_here.failures.total_judged());
}

/// The lower decile over the seconds, so that neither a warm-up nor a long overload moves it.
double light_latency_ms(const Series& series, double LatencyFigures::*figure) {
    for (const int least_count : {20, 5, 1}) {
        std::vector<double> values;
        for (const Second& second : series) {
            if (second.planned_here.ok >= least_count) {
                values.push_back((*second.planned_here.latency_ms).*figure);
            }
        }
        if (values.size() >= 5 || (least_count == 1 && !values.empty())) {
            return quantile(values, 0.1);
        }
    }
    return 0;
}

struct PooledShare {
    double share = 0;
    double upper_bound = INFINITY;
};

/// Pools seconds in the order given, for as long as that lowers the share's upper bound: up to the knee, if
/// any.
PooledShare pool_failures(const std::vector<Bin>& bins) {
    double failed = 0;
    double judged = 0;
    PooledShare best;
    for (const Bin& bin : bins) {
        if (bin.tainted || bin.judged == 0) {
            continue;
        }
        failed += bin.failed;
        judged += bin.judged;
        if (const double bound = (failed + 3 * std::sqrt(failed) + 5) / judged; bound < best.upper_bound) {
            best = {failed / judged, bound};
        }
    }
    return best;
}

/// From the lightest seconds, or from the first ones: light load after an overload may still be failing.
double light_failure_share(std::vector<Bin> bins) {
    const PooledShare first = pool_failures(bins);
    std::ranges::stable_sort(bins, {}, [](const Bin& bin) { return static_cast<float>(bin.level); });
    return std::ranges::min({first, pool_failures(bins)}, {}, &PooledShare::upper_bound).share;
}

/// Whether most VUs of second `index` waited longer than `limit_ms`, counting those that still wait.
bool waited_over(const Run& run, std::size_t index, double limit_ms, double longest_think_ms) {
    const Second& second = run.series[index];
    const Second::Side& side = second.planned_here;
    const bool overdue =
        (run.info.observed_s - static_cast<double>(index + 1)) * 1000 > limit_ms + longest_think_ms;
    const double waiting =
        static_cast<double>(side.failures.of(Cause::Timeout)) + (overdue ? unanswered(second) : 0);
    return waiting > static_cast<double>(side.ok) || (side.latency_ms && side.latency_ms->p50 > limit_ms);
}

/// Tells a server that slows from a mix that shifts towards its slower scenarios.
class ScenarioPaces {
public:
    explicit ScenarioPaces(const Run& run) : run_(run) {
        for (std::size_t i = 0; run.plan.scenarios.size() > 1 && i < run.plan.scenarios.size(); ++i) {
            std::vector<double> p50s_ms;
            for (const Second& second : run.series) {
                if (const PartSecond own = part_second(run, second, {true, i}); own.ok > 0) {
                    p50s_ms.push_back(own.p50_ms);
                }
            }
            const double light_ms = p50s_ms.empty() ? 0 : quantile(std::move(p50s_ms), 0.1);
            limits_ms_.push_back(light_ms + std::max(light_ms / 2, least_slowdown_ms));
        }
    }

    /// The median that a mere shift could bring, in a second in which no scenario was slow for its kind.
    double explained_ms(std::size_t index) const {
        for (std::size_t i = 0; i < limits_ms_.size(); ++i) {
            // These go by completion time.
            for (std::size_t at = index; at < std::min(index + 2, run_.series.size()); ++at) {
                if (part_second(run_, run_.series[at], {true, i}).p50_ms > limits_ms_[i]) {
                    return 0;
                }
            }
        }
        return limits_ms_.empty() ? 0 : std::ranges::max(limits_ms_);
    }

private:
    const Run& run_;
    std::vector<double> limits_ms_;
};

/// Each figure's median over the calm seconds, or over all where none is calm.
std::optional<LatencyFigures> calm_latency(const Series& series, const std::vector<Bin>& bins) {
    std::vector<LatencyFigures> calm;
    std::vector<LatencyFigures> others;
    for (std::size_t i = 0; i < bins.size(); ++i) {
        if (const auto& figures = series[i].planned_here.latency_ms) {
            (bins[i].calm() ? calm : others).push_back(*figures);
        }
    }
    if (calm.empty() && others.empty()) {
        return std::nullopt;
    }
    LatencyFigures typical;
    for (const auto& [key, member] : latency_figure_keys) {
        std::vector<double> values;
        std::ranges::transform(calm.empty() ? others : calm, std::back_inserter(values), member);
        typical.*member = quantile(std::move(values), calm.empty() ? 0 : 0.5);
    }
    return typical;
}

/// The planned VUs so far, as a curve over time.
class PlannedCurve {
public:
    explicit PlannedCurve(const Series& series) : sums_(1, 0) {
        for (const Second& second : series) {
            for (const std::int64_t count : second.planned_by_slice) {
                sums_.push_back(sums_.back() + static_cast<double>(count));
            }
        }
    }

    double at(double time_s) const {
        const double place = std::max(0.0, time_s * slices_per_second);
        const auto slice = static_cast<std::size_t>(place);
        return slice + 1 >= sums_.size()
                   ? sums_.back()
                   : std::lerp(sums_[slice], sums_[slice + 1], place - std::floor(place));
    }

private:
    std::vector<double> sums_;
};

} // namespace

std::int64_t denied(const CauseCounts& failures) {
    return failures.of(http_cause(401)) + failures.of(http_cause(403));
}

Evidence gather_evidence(const Run& run) {
    Evidence evidence;
    Baseline& baseline = evidence.baseline;
    baseline.median_ms = light_latency_ms(run.series, &LatencyFigures::p50);
    baseline.mean_ms = light_latency_ms(run.series, &LatencyFigures::mean);
    if (!run.totals.connect_time.empty()) {
        const double steps = steps_per_vu(run.plan);
        baseline.round_trip_ms = std::min(baseline.median_ms, run.totals.connect_time.min_ms() * steps);
    }
    const auto limits = generator_limits(run);
    evidence.generator_limit = summarise(limits);
    const double longest_think_ms = inner_think_ms(run.plan, &Think::most_s);

    // Where quick and slow scenarios mix, chance alone can make a slow one the median of a second.
    const double slow_kind_ms =
        run.plan.scenarios.size() > 1 ? 1.25 * light_latency_ms(run.series, &LatencyFigures::p90) : 0;
    const double slow_ms =
        std::max(slow_kind_ms,
                 baseline.mean_ms + std::max(baseline.mean_ms - baseline.round_trip_ms, least_slowdown_ms));
    const ScenarioPaces paces(run);
    evidence.bins.resize(static_cast<std::size_t>(run.info.duration_s));
    for (std::size_t i = 0; i < evidence.bins.size(); ++i) {
        const Second& second = run.series[i];
        const CauseCounts& failures = second.planned_here.failures;
        const auto time_s = static_cast<double>(i);
        Bin& bin = evidence.bins[i];
        bin.load = run.plan.closed
                       ? static_cast<double>(second.planned())
                       : run.plan.profile.area_until(time_s + 1) - run.plan.profile.area_until(time_s);
        bin.level =
            drawn_profile(run.plan).area_until(time_s + 1) - drawn_profile(run.plan).area_until(time_s);
        bin.failed = static_cast<double>(failures.total_judged() - denied(failures) + second.dropped.total());
        bin.judged = bin.failed + static_cast<double>(second.planned_here.ok) + unanswered(second);
        bin.timeouts = static_cast<double>(failures.of(Cause::Timeout));
        bin.served = static_cast<double>(second.completed_here.ok);
        bin.tainted = time_s < run.plan.warmup_s || limits[i] || (i > 0 && limits[i - 1]);
        bin.slow =
            waited_over(run, i, std::max(slow_ms, paces.explained_ms(i)) + 3 * second.health.lateness_p90_ms,
                        longest_think_ms);
    }

    const double share = baseline.failure_share = light_failure_share(evidence.bins);
    const PlannedCurve planned(run.series);
    const double think_ms = std::midpoint(inner_think_ms(run.plan, &Think::least_s), longest_think_ms);
    // What users send follows what is answered, so they are expected to go on at their light-load pace.
    const double cycle_s = std::max(1e-6, baseline.mean_ms / 1000 + mean_think_s(run.plan));
    for (std::size_t i = 0; i < evidence.bins.size(); ++i) {
        Bin& bin = evidence.bins[i];
        const double from_s = static_cast<double>(i) - (baseline.median_ms + think_ms) / 1000;
        const auto turned_away = static_cast<double>(denied(run.series[i].completed_here.failures));
        bin.expected = std::max(0.0, (run.plan.closed ? bin.level / cycle_s
                                                      : planned.at(from_s + 1) - planned.at(from_s)) -
                                         turned_away) *
                       (1 - share);
        bin.failing =
            bin.failed > (share + 0.01) * bin.judged + 2.5 * std::sqrt(share * (1 - share) * bin.judged);
    }
    baseline.latency_ms = calm_latency(run.series, evidence.bins);
    return evidence;
}

} // namespace kneepoint
