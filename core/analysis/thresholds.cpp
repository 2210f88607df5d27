#include "core/analysis/thresholds.h"

#include "core/analysis/generator_limits.h"
#include "core/plan/mean_vu.h"
#include "core/plan/plan_load.h"
#include "core/plan/tree.h"

#include <span>

namespace kneepoint {
namespace {

/// A threshold fails clearly once it is missed by this many standard errors.
constexpr double clear_margin = 3;

using Limits = std::vector<std::optional<Drop>>;

/// The whole seconds of the run that touch the threshold's time range, or lie within `reach_s` after it.
std::pair<std::size_t, std::size_t> seconds_of(const Threshold& threshold, const Run& run,
                                               double reach_s = 0) {
    const auto size = static_cast<double>(run.series.size());
    const double from_s = std::max(run.plan.warmup_s, threshold.from_s.value_or(0));
    const double to_s = std::ceil(threshold.to_s.value_or(INFINITY) + reach_s);
    return {static_cast<std::size_t>(std::min(from_s, size)),
            static_cast<std::size_t>(std::min(std::max(from_s, to_s), size))};
}

bool generator_was_limit(const Threshold& threshold, const Run& run, const Limits& limits, double reach_s) {
    const auto [begin, end] = seconds_of(threshold, run, reach_s);
    return std::ranges::any_of(std::span(limits).subspan(begin, end - begin),
                               &std::optional<Drop>::has_value);
}

std::int64_t dropped_in(const Threshold& threshold, const Run& run) {
    std::int64_t dropped = 0;
    for (auto [i, end] = seconds_of(threshold, run); i < end; ++i) {
        dropped += run.series[i].dropped.total();
        for (const auto& [limit, cause] : limit_causes) {
            dropped += run.series[i].planned_here.failures.of(cause);
        }
    }
    return dropped;
}

ThresholdResult judge_errors(const Threshold& threshold, const Outcomes& outcomes) {
    const auto ended = static_cast<double>(outcomes.ok() + outcomes.failures.total_judged());
    const double allowed = threshold.limit * ended;
    return {.threshold = threshold,
            .value = error_rate(outcomes.ok(), outcomes.failures),
            .fails_clearly = static_cast<double>(outcomes.failures.total_judged()) >
                             allowed + clear_margin * std::sqrt(allowed)};
}

/// Leaves out the `idle` VUs, which sent no request and so are the quickest.
ThresholdResult judge_histogram(const Threshold& threshold, const Histogram& latency, std::int64_t idle) {
    const std::int64_t count = latency.count() - idle;
    if (count <= 0) {
        return {threshold};
    }
    const double busy_share = static_cast<double>(count) / static_cast<double>(latency.count());
    const auto percentile_ms = [&](double fraction) {
        return latency.percentile_ms(
            idle == 0 ? fraction
                      : std::max(1 - busy_share * (1 - fraction),
                                 (static_cast<double>(idle) + 0.5) / static_cast<double>(latency.count())));
    };
    // Whether the mean fails clearly goes by the median.
    const double fraction = 1 - allowed_share(threshold);
    const double by_chance = clear_margin * std::sqrt(fraction * (1 - fraction) / static_cast<double>(count));
    return {.threshold = threshold,
            .value = threshold.name == "mean_ms" ? latency.mean_ms() / busy_share : percentile_ms(fraction),
            .fails_clearly = count >= min_outcomes &&
                             percentile_ms(std::max(0.0, fraction - by_chance)) > threshold.limit};
}

/// Judges the worse of two figures, that of all outcomes and that of the ok ones, so that neither quick
/// failures nor timeouts can hide a miss.
ThresholdResult judge_latency(const Threshold& threshold, const Outcomes& outcomes, bool whole_ms) {
    Histogram all = outcomes.ok_latency;
    all += outcomes.failed_latency;
    // No exchange over a socket is this quick, but JMeter's results round many to 0.
    constexpr double shortest_ms = 0.001;
    const std::int64_t idle =
        whole_ms || threshold.figure ? 0 : outcomes.ok() - outcomes.ok_latency.count_over(shortest_ms);
    ThresholdResult result = judge_histogram(threshold, all, idle);
    const ThresholdResult of_ok = judge_histogram(threshold, outcomes.ok_latency, idle);
    result.of_ok_only = of_ok.value > result.value && outcomes.failed() > 0;
    result.value = std::max(result.value, of_ok.value);
    result.fails_clearly = result.fails_clearly || of_ok.fails_clearly;
    if (whole_ms && result.value && threshold.name != "mean_ms") {
        // JMeter's times are whole milliseconds, so a percentile often equals its limit.
        result.value = std::round(*result.value);
    }
    return result;
}

/// Whether the plan itself took load away, at a `stop` or after a failure. The failures that would have
/// followed are then missing from every figure.
bool plan_cut_its_load(const Run& run) {
    bool is_cut = false;
    for (std::size_t i = 0; const Node& scenario : run.plan.scenarios) {
        is_cut = is_cut || (scenario.scenario().after_failure != Scenario::AfterFailure::NextPass &&
                            outcomes_of(run, {true, i}).failures.total_judged() > 0);
        visit_enabled(scenario, [&](const Node& step) {
            is_cut = is_cut || (step.as<Stop>() != nullptr && step.as<Stop>()->ends_run &&
                                run.info.duration_s < duration_s(run.plan));
        });
        ++i;
    }
    return is_cut;
}

/// Why a figure that is within its limit does not yet pass. Nothing where it does.
std::optional<Doubt> doubt_of_pass(const Threshold& threshold, const Outcomes& outcomes, const Run& run) {
    if (threshold.is_on_latency() && outcomes.ok() < min_outcomes) {
        return Doubt{Doubt::Reason::TooFewOkOutcomes, outcomes.ok()};
    }
    if (const std::int64_t dropped = dropped_in(threshold, run); dropped > 0) {
        return Doubt{Doubt::Reason::DroppedVus, dropped};
    }
    const bool was_cut = (run.info.state == RunState::Stopped || run.info.state == RunState::Unfinished) &&
                         run.info.duration_s < threshold.to_s.value_or(run.profile.duration_s());
    if (was_cut || plan_cut_its_load(run)) {
        return Doubt{Doubt::Reason::EndedEarly};
    }
    // Those that were cut short are the slowest, and so many could have missed the limit by themselves.
    constexpr double max_stopped_share = 0.05;
    const std::int64_t stopped = outcomes.failures.of(Cause::Stopped);
    // So could those whose timeout is shorter than the limit.
    if (const std::int64_t timeouts = outcomes.failures.of(Cause::Timeout);
        threshold.is_on_latency() && timeouts > outcomes.failed_latency.count_over(threshold.limit)) {
        const double share = threshold.name == "mean_ms" ? max_stopped_share : allowed_share(threshold);
        if (static_cast<double>(timeouts + outcomes.ok_latency.count_over(threshold.limit)) >
            share * static_cast<double>(outcomes.ok() + outcomes.failed())) {
            return Doubt{Doubt::Reason::TimedOut, timeouts};
        }
    }
    const double allowed = std::min(max_stopped_share, allowed_share(threshold)) *
                           static_cast<double>(outcomes.ok() + outcomes.failed());
    return static_cast<double>(stopped) > allowed ? std::optional(Doubt{Doubt::Reason::CutShort, stopped})
                                                  : std::nullopt;
}

ThresholdResult judge_outcomes(const Threshold& threshold, const Outcomes& outcomes, const Run& run,
                               const Limits& limits) {
    const bool is_on_errors = !threshold.is_on_latency();
    ThresholdResult result = is_on_errors ? judge_errors(threshold, outcomes)
                                          : judge_latency(threshold, outcomes, run.info.imported);
    const std::int64_t ended = outcomes.ok() + outcomes.failures.total_judged();
    const bool within = result.value <= threshold.limit;
    // A late generator adds latency and timeouts, but the server's own errors stand.
    const bool server_failed = is_on_errors && static_cast<double>(outcomes.failures.total_judged() -
                                                                   outcomes.failures.of(Cause::Timeout)) >
                                                   threshold.limit * static_cast<double>(ended);
    // A generator that stalls just after the stretch is late to read the stretch's last responses.
    const double longest_wait_s = is_on_errors ? run.plan.timeout_s : result.value.value_or(0) / 1000;
    const double reach_s = within ? 0 : longest_wait_s + mean_think_s(run.plan);
    if (ended < min_outcomes) {
        result.doubt = Doubt{Doubt::Reason::TooFewOutcomes, ended};
    } else if (generator_was_limit(threshold, run, limits, reach_s) && !server_failed) {
        result.doubt = Doubt{Doubt::Reason::GeneratorLimited};
    } else if (within) {
        result.doubt = doubt_of_pass(threshold, outcomes, run);
    }
    result.passed = result.doubt ? std::nullopt : std::optional(within);
    result.fails_clearly = result.fails_clearly && result.passed == false;
    return result;
}

} // namespace

double allowed_share(const Threshold& threshold) {
    static const std::map<QString, double> shares{{"min_ms", 1},      {"mean_ms", 0.5}, {"p50_ms", 0.5},
                                                  {"p90_ms", 0.1},    {"p95_ms", 0.05}, {"p99_ms", 0.01},
                                                  {"p999_ms", 0.001}, {"max_ms", 0}};
    return threshold.is_on_latency() ? shares.at(threshold.name) : threshold.limit;
}

ThresholdResult judge_capacity(const Threshold& threshold, const Verdict& verdict) {
    const auto& point = verdict.breaking_point;
    ThresholdResult result{threshold, point ? point->value : verdict.at_least};
    const bool is_enough = result.value >= threshold.limit;
    if (verdict.down_from_s && !point) {
        result.doubt = Doubt{Doubt::Reason::ServerDown};
    } else if (is_enough && verdict.failing_rate && *verdict.failing_rate < threshold.limit) {
        result.doubt = Doubt{.reason = Doubt::Reason::FailedBelowLimit, .rate = *verdict.failing_rate};
    } else if (is_enough && point && point->low < threshold.limit) {
        result.doubt = Doubt{Doubt::Reason::LimitWithinInterval};
    } else if (point || is_enough) {
        result.passed = is_enough;
        result.fails_clearly = point && point->high < threshold.limit;
    } else if (verdict.kind == Verdict::Kind::FailsFromStart) {
        result.passed = false;
    } else if (verdict.kind == Verdict::Kind::GeneratorLimited) {
        result.doubt = Doubt{Doubt::Reason::GeneratorLimited};
    } else if (verdict.kind == Verdict::Kind::TooLittleData) {
        result.doubt = Doubt{Doubt::Reason::TooLittleData};
    } else {
        result.doubt = Doubt{Doubt::Reason::LoadBelowLimit};
    }
    return result;
}

std::vector<ThresholdResult> judge_thresholds(const Run& run, const Verdict& verdict) {
    std::vector<ThresholdResult> results;
    const Limits limits = generator_limits(run);
    results.reserve(run.plan.thresholds.size());
    for (const Threshold& threshold : run.plan.thresholds) {
        results.push_back(threshold.is_on_capacity()
                              ? judge_capacity(threshold, verdict)
                              : judge_outcomes(threshold, run.watched.at(results.size()), run, limits));
    }
    if (only_redirected(run)) {
        for (ThresholdResult& result : results) {
            result = {.threshold = result.threshold, .doubt = Doubt{Doubt::Reason::OnlyRedirects}};
        }
    }
    return results;
}

std::optional<bool> all_passed(const std::vector<ThresholdResult>& results) {
    const auto count = [&](std::optional<bool> passed) {
        return std::ranges::count(results, passed, &ThresholdResult::passed);
    };
    return count(false) > 0 ? false : count(std::nullopt) > 0 ? std::optional<bool>() : true;
}

} // namespace kneepoint
