#include "core/analysis/within_thresholds.h"

#include "core/analysis/generator_limits.h"
#include "core/analysis/limit_crossing.h"
#include "core/analysis/measured_passes.h"
#include "core/analysis/thresholds.h"
#include "core/metrics/watch.h"

namespace kneepoint {
namespace {

/// A limit has held only over enough outcomes that it would have allowed this many misses: 200 for a p99.
constexpr double pooled_misses = 2;
/// A larger pool would reach so far down a ramp that its mean load said nothing about the top.
constexpr double max_pool = 1000;
/// Counted load is averaged over at least this many seconds on either side, so that no lucky second sets it.
constexpr double min_smoothing_s = 2;
/// The quickest tenth of a step's responses stand for its latency at light load.
constexpr double light_percentile = 0.1;

/// For each step, how long after its VU's planned time it begins at light load. With loops, in the last one.
std::vector<double> step_offsets_s(const Run& run) {
    const auto light_latency_s = [&](std::size_t step) {
        const Histogram& latency = outcomes_of(run, {false, step}).ok_latency;
        return latency.empty() ? 0 : latency.percentile_ms(light_percentile) / 1000;
    };
    std::vector<double> offsets_s;
    for (std::size_t scenario = 0; const MeanPass& pass : measured_passes(run, light_latency_s)) {
        const int passes = passes_of(run.plan, scenario++);
        for (const MeanPass::Step& step : pass.steps) {
            offsets_s.push_back(step.offset_s + (passes - 1) * pass.length_s);
        }
    }
    return offsets_s;
}

/// The load of any second of a run.
class AppliedLoad {
public:
    explicit AppliedLoad(const Run& run)
        : run_(run),
          smoothing_s_(std::max(min_smoothing_s, is_closed(run.plan) ? mean_think_s(run.plan) / 2 : 0)),
          sums_(1, 0) {
        for (const Second& second : run.series) {
            // Users bring about the load that the server completes.
            const Second::Side& ended = second.completed_here;
            sums_.push_back(sums_.back() + static_cast<double>(is_closed(run.plan)
                                                                   ? ended.ok + ended.failures.total_judged()
                                                                   : second.planned()));
        }
    }

    LoadLevel in_second_from(double time_s) const {
        const double drawn = run_.profile.area_until(time_s + 1) - run_.profile.area_until(time_s);
        if (is_closed(run_.plan)) {
            return {drawn, counted_rate(time_s)};
        }
        const double rate = run_.info.imported || has_measured_load(run_.plan) ? counted_rate(time_s) : drawn;
        return {rate, rate};
    }

private:
    double counted_rate(double time_s) const {
        const double from_s = std::max(0.0, std::round(time_s - smoothing_s_));
        const double to_s = std::min(std::floor(run_.info.duration_s), std::round(time_s + 1 + smoothing_s_));
        return (sums_[static_cast<std::size_t>(to_s)] - sums_[static_cast<std::size_t>(from_s)]) /
               (to_s - from_s);
    }

    const Run& run_;
    double smoothing_s_;
    /// Element i counts the VUs before second i.
    std::vector<double> sums_;
};

/// Finds each threshold's crossing, from the seconds that are evidence for it.
class CrossingFinder {
public:
    explicit CrossingFinder(const Run& run)
        : run_(run), load_(run), watches_(watches_for(run.plan)), offsets_s_(step_offsets_s(run)),
          excluded_before_(1, 0) {
        const std::vector<std::optional<Drop>> limits = generator_limits(run);
        for (std::size_t i = 0; i < limits.size(); ++i) {
            // Stop cuts short the slowest VUs of a second, and the rest would flatter it.
            const bool excluded = limits[i] || run.series[i].planned_here.failures.of(Cause::Stopped) > 0;
            excluded_before_.push_back(excluded_before_.back() + (excluded ? 1 : 0));
        }
    }

    /// A limit on latency has two crossings: one for all outcomes, and one for the ok ones.
    std::vector<LimitCrossing> crossings(std::size_t index) const {
        const Threshold& threshold = run_.plan.thresholds[index];
        const double share = allowed_share(threshold);
        const double pool = share > 0
                                ? std::clamp<double>(std::ceil(pooled_misses / share), min_outcomes, max_pool)
                                : min_outcomes;
        std::vector<LimitCrossing> found{find_crossing(samples(index, false), pool)};
        if (threshold.is_on_latency()) {
            found.push_back(find_crossing(samples(index, true), pool));
        }
        return found;
    }

private:
    /// Where, around a second's planned time, its outcomes met their load.
    struct Reach {
        /// A step's requests belong to the VUs of this long before.
        double back_s = 0;
        /// A whole VU begins its last step this long after.
        double ahead_s = 0;
    };

    Reach reach_of(const Watch& watch) const {
        const double last_s = std::ranges::max(offsets_s_);
        if (watch.parts.empty() || watch.parts.front().is_block) {
            return {.ahead_s = last_s};
        }
        // An early step may share its server with the later ones, whose load lags by half a VU on average.
        double back_s = last_s / 2;
        for (const Part& part : watch.parts) {
            back_s = std::max(back_s, offsets_s_[part.index]);
        }
        return {.back_s = back_s};
    }

    bool any_excluded(double from_s, double to_s) const {
        const auto before = [&](double time_s) {
            return excluded_before_[static_cast<std::size_t>(
                std::clamp(time_s, 0.0, static_cast<double>(run_.series.size())))];
        };
        return before(std::ceil(to_s)) > before(from_s);
    }

    std::vector<LimitSample> samples(std::size_t index, bool ok_only) const {
        const Threshold& threshold = run_.plan.thresholds[index];
        const auto [back_s, ahead_s] = reach_of(watches_[index]);
        // A generator that stalls while a response is due makes it look slow.
        const double due_s =
            threshold.is_on_latency() ? std::min(threshold.limit / 1000, run_.plan.timeout_s) : 0;
        // Before these seconds the later steps have no load yet, and after them the earlier steps have none.
        const auto first =
            static_cast<std::size_t>(std::max(std::ceil(run_.plan.warmup_s), std::round(back_s)));
        const auto end = static_cast<std::size_t>(std::max(0.0, run_.info.duration_s - std::round(ahead_s)));
        std::vector<LimitSample> all;
        for (std::size_t i = first; i < end; ++i) {
            const auto time_s = static_cast<double>(i);
            const Second& second = run_.series[i];
            if (index >= second.tallies.size() ||
                any_excluded(time_s - back_s - 1, time_s + 1 + ahead_s + due_s)) {
                continue;
            }
            Tally tally = second.tallies[index];
            // A VU that is dropped here found every connection held by a hung server, and would have timed
            // out too.
            const std::int64_t dropped = second.dropped.total();
            tally +=
                {.failed = {dropped, dropped, 1000 * run_.plan.timeout_s * static_cast<double>(dropped)}};
            tally.failed = ok_only ? Tally::Side() : tally.failed;
            if (LimitSample sample = against(threshold, tally); sample.count > 0) {
                sample.time_s = time_s;
                sample.load = load_.in_second_from(std::max(0.0, time_s - back_s));
                all.push_back(sample);
            }
        }
        return all;
    }

    static LimitSample against(const Threshold& threshold, const Tally& tally) {
        const auto count = static_cast<double>(tally.ok.count + tally.failed.count);
        const auto misses = static_cast<double>(threshold.is_on_latency() ? tally.ok.over + tally.failed.over
                                                                          : tally.failed.count);
        if (threshold.name == "mean_ms") {
            // A latency's standard deviation is taken to be its mean, as for a queue's waiting time.
            return {.count = count,
                    .excess = tally.ok.sum_ms + tally.failed.sum_ms - threshold.limit * count,
                    .variance = threshold.limit * threshold.limit * count};
        }
        if (threshold.name == "min_ms") {
            return {.count = count, .excess = misses < count ? -count : count};
        }
        const double share = allowed_share(threshold);
        return {.count = count, .excess = misses - share * count, .variance = share * (1 - share) * count};
    }

    const Run& run_;
    AppliedLoad load_;
    std::vector<Watch> watches_;
    std::vector<double> offsets_s_;
    /// Element i counts the seconds before second i that are no evidence.
    std::vector<int> excluded_before_;
};

/// Where all the limits held, and where the first was missed.
LimitCrossing combined(const std::vector<LimitCrossing>& crossings) {
    const auto lower = [](const LoadLevel& one, const LoadLevel& other) {
        return one.level <= other.level ? one : other;
    };
    LimitCrossing all{.held = crossings.front().held};
    for (const LimitCrossing& each : crossings) {
        all.held = all.held && each.held ? std::optional(lower(*all.held, *each.held)) : std::nullopt;
        if (each.missed) {
            all.missed = lower(all.missed.value_or(*each.missed), *each.missed);
        }
        all.missed_from_start = all.missed_from_start || each.missed_from_start;
        all.outgrown_s.insert(all.outgrown_s.end(), each.outgrown_s.begin(), each.outgrown_s.end());
    }
    return all;
}

WithinThresholds::Kind classify(const WithinThresholds& within, bool missed_from_start,
                                bool at_breaking_point) {
    using Kind = WithinThresholds::Kind;
    if (!within.rate && !within.fails_at) {
        return Kind::TooLittleData;
    }
    if (!within.rate) {
        return missed_from_start ? Kind::MissedFromStart : Kind::MissedWithTooLittleBelow;
    }
    if (at_breaking_point) {
        return Kind::HeldToBreakingPoint;
    }
    return within.fails_at ? Kind::HeldThenMissed : Kind::NeverMissed;
}

} // namespace

std::optional<WithinThresholds> within_thresholds(const Run& run, const Verdict& verdict) {
    const std::vector<Threshold>& thresholds = run.plan.thresholds;
    if (run.info.state == RunState::Running || unit_of(run.plan) == Unit::Bytes ||
        std::ranges::all_of(thresholds, &Threshold::is_on_capacity)) {
        return std::nullopt;
    }
    if (only_redirected(run)) {
        return WithinThresholds{.kind = WithinThresholds::Kind::OnlyRedirects};
    }
    const CrossingFinder finder(run);
    std::vector<LimitCrossing> crossings;
    for (std::size_t i = 0; i < thresholds.size(); ++i) {
        if (!thresholds[i].is_on_capacity()) {
            std::ranges::move(finder.crossings(i), std::back_inserter(crossings));
        }
    }
    const LimitCrossing crossing = combined(crossings);
    // On a ramp a queue takes time to fill, so limits hold for a while at loads that cannot be kept up.
    const std::optional<double> ceiling =
        verdict.breaking_point ? verdict.breaking_point->value : verdict.at_least;
    WithinThresholds within;
    if (crossing.held && ceiling) {
        within.rate = std::min(crossing.held->rate, *ceiling);
    }
    if (crossing.missed) {
        // More users than the server can take bring no higher rate.
        within.fails_at = std::max(crossing.missed->rate, within.rate.value_or(0));
    }
    if (is_closed(run.plan)) {
        within.held_users = within.rate ? std::optional(crossing.held->level) : std::nullopt;
        within.missed_users = crossing.missed ? std::optional(crossing.missed->level) : std::nullopt;
    }
    if (within.rate && !crossing.outgrown_s.empty()) {
        within.outgrown_at_s = std::ranges::min(crossing.outgrown_s);
    }
    within.kind =
        classify(within, crossing.missed_from_start, verdict.breaking_point && within.rate == ceiling);
    return within;
}

} // namespace kneepoint
