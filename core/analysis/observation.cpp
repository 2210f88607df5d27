#include "core/analysis/observation.h"

#include "core/analysis/machine_noise.h"
#include "core/analysis/measured_passes.h"
#include "core/analysis/models/model.h"
#include "core/analysis/throttling.h"
#include "core/plan/patience.h"
#include "core/stats/descriptive.h"

#include <ranges>

namespace kneepoint {
namespace {

/// A step waits once its latency has grown by this share of its service time.
constexpr double min_wait_share = 0.5;
/// Concurrent users who hardly think are slowed by a shorter wait: this share of their cycle.
constexpr double min_cycle_share = 0.1;
/// A step refuses once its share of failures is this far above that of light load.
constexpr double min_refused_share = 0.01;
/// The fewest requests that say whether a step waits or refuses.
constexpr double requests_to_judge = 10;

/// A running sum of counts by the second, which can be read between seconds.
class Cumulative {
public:
    void add(double count) { sums_.push_back(sums_.back() + count); }

    double between(double from_s, double to_s) const { return at(to_s) - at(from_s); }

private:
    double at(double time_s) const {
        const auto second = static_cast<std::size_t>(std::max(0.0, time_s));
        return second + 1 >= sums_.size()
                   ? sums_.back()
                   : std::lerp(sums_[second], sums_[second + 1], std::max(0.0, time_s) - second);
    }

    std::vector<double> sums_{0};
};

float abandoned_in(const CauseCounts& failures) {
    float abandoned = 0;
    for (const auto& [cause, count] : failures.entries()) {
        abandoned += cause == Cause::Timeout || is_proxy_timeout(cause) ? static_cast<float>(count) : 0;
    }
    return abandoned;
}

std::size_t window_for(std::span<const PartSecond> seconds) {
    const auto is_active = [](const PartSecond& each) { return each.ok + each.failed > 0; };
    const auto first = std::ranges::find_if(seconds, is_active);
    double count = 0;
    double span_s = 0;
    for (auto second = first; second != seconds.end(); ++second) {
        count += second->ok + second->failed;
        span_s = is_active(*second) ? static_cast<double>(second - first + 1) : span_s;
    }
    // The window is an odd number of seconds, so that it has a middle. Three minutes bound the work for a
    // step that is hardly ever sent.
    constexpr double max_reach_s = 90;
    return 1 + 2 * static_cast<std::size_t>(std::min(max_reach_s, requests_to_judge / 2 * span_s /
                                                                      std::max(count, requests_to_judge)));
}

ObservedStep light_step(const Run& run, std::span<const PartSecond> seconds) {
    ObservedStep step{.light = light_load_of(seconds)};
    const LatencyFigures& light = step.light.latency_ms;
    const double round_trip_ms = run.totals.connect_time.empty() ? 0 : run.totals.connect_time.min_ms();
    // A floor keeps the weights finite where the network, or a file's whole milliseconds, hide the work.
    constexpr double min_service_ms = 0.01;
    constexpr double min_service_share = 0.05;
    step.service_s =
        std::max({light.mean - round_trip_ms, min_service_share * light.mean, min_service_ms}) / 1000;
    step.latency_s = light.mean / 1000;
    step.failure_share = step.light.failure_share;
    step.window = window_for(seconds);
    // The dispersion is that of a log-normal time, whose p90 lies 1.28 deviations above its median. The cap
    // is the dispersion of a very heavy tail.
    constexpr double max_dispersion = 10;
    step.dispersion =
        light.p50 > 0
            ? std::min(max_dispersion, std::expm1(std::pow(std::log(light.p90 / light.p50) / 1.28, 2)))
            : 0;
    return step;
}

/// Each scenario's share of the VUs, from the plan. Concurrent users make their own mix, which is measured
/// before any of them had to wait.
std::vector<double> shares_in(const Run& run, const std::vector<ObservedStep>& steps) {
    std::vector<double> shares = shares_of(run.plan);
    if (run.info.imported || shares.size() == 1 || !(is_closed(run.plan) || has_measured_load(run.plan))) {
        return shares;
    }
    std::vector<double> counts(shares.size());
    for (std::size_t i = 0; i < steps.front().ticks.size(); ++i) {
        const bool is_light =
            std::ranges::none_of(steps, [&](const RequestFlow& each) { return each.ticks[i].waits; });
        for (std::size_t scenario = 0; is_light && scenario < counts.size(); ++scenario) {
            counts[scenario] += part_second(run, run.series[i], {true, scenario}).begun;
        }
    }
    const double total = std::reduce(counts.begin(), counts.end());
    std::ranges::transform(counts, counts.begin(), [&](double count) { return count / total; });
    return total > 0 ? counts : shares;
}

/// Sets the `lost_share` of a scenario's steps. A retry may always mend a failure, or never, so the steps
/// that retry get what the scenario's VUs lost beyond the failures of the others.
void share_out_losses(const Run& run, std::size_t scenario, double share, std::span<ObservedStep> steps) {
    const auto retries = [client = Client(run.plan)](const ObservedStep& step) {
        return !step.part.is_block && client.of(step.part.index).retry.times > 0;
    };
    double passing = 1;
    double failed_tries = 0;
    for (ObservedStep& step : steps) {
        const double visits = step.visits / std::max(share, 1e-12);
        step.lost_share = step.failure_share;
        if (retries(step)) {
            failed_tries += visits * step.failure_share;
        } else {
            passing *= std::pow(1 - step.failure_share, visits);
        }
    }
    if (failed_tries == 0 || passing == 0) {
        return;
    }
    const double passed = 1 - light_load_of(seconds_of(run, {true, scenario})).failure_share;
    for (ObservedStep& step : steps | std::views::filter(retries)) {
        step.lost_share = std::min(step.failure_share, 1 - std::pow(std::min(1.0, passed / passing),
                                                                    step.failure_share / failed_tries));
    }
}

/// Places the steps in their VUs. Returns the mean VU's length.
double place_steps(const Run& run, Observation& seen) {
    const Plan& plan = run.plan;
    seen.light.clear();
    for (std::size_t i = 0; i < seen.steps.front().ticks.size(); ++i) {
        seen.light.push_back(std::ranges::none_of(
            seen.steps, [&](const RequestFlow& each) { return each.ticks[i].saturated(); }));
    }
    const auto own_latency_s = [&](std::size_t step) {
        return seen.steps[step].part.is_block
                   ? light_load_of(seconds_of(run, {false, step})).latency_ms.mean / 1000
                   : seen.steps[step].latency_s;
    };
    seen.passes = measured_passes(run, own_latency_s, seen.light);
    double mean_length_s = 0;
    double last_think_s = 0;
    seen.vu_length_s = 0;
    for (std::size_t scenario = 0; const auto& [first, count] : steps_by_scenario(plan)) {
        const MeanPass& pass = seen.passes[scenario];
        const double share = seen.shares[scenario];
        const bool returns = unit_of(load_of(plan, scenario)) == Unit::Users;
        const std::optional<int> loops = vus_per_user(plan, scenario);
        const int passes = passes_of(plan, scenario++);
        // The share of VUs that are a first pass. It tends to 0 for users who never leave.
        const double first_passes = loops ? 1.0 / *loops : static_cast<double>(!returns);
        for (std::size_t i = first; i < first + count; ++i) {
            ObservedStep& step = seen.steps[i];
            const MeanPass::Step& in_pass = pass.steps[i - first];
            step.visits = share * step.visits_in(in_pass) * (in_pass.once ? first_passes : passes);
            step.visits_doubt = step.part.is_block ? in_pass.doubt_of_polls : in_pass.doubt;
            step.offset_s = in_pass.offset_s;
        }
        share_out_losses(run, scenario - 1, share, std::span(seen.steps).subspan(first, count));
        const double length_s = passes * pass.length_s + first_passes * pass.once_length_s;
        const double think_s = std::min(length_s, pass.last_pause_s);
        seen.vu_length_s = std::max(seen.vu_length_s, length_s - think_s);
        mean_length_s += share * (length_s - think_s);
        last_think_s += share * think_s;
    }
    if (is_closed(plan)) {
        seen.cycle_s = std::max(1e-6, mean_length_s + last_think_s);
    }
    return mean_length_s;
}

void add_ticks(ObservedStep& step, std::span<const PartSecond> seconds, const Series& series,
               double noise_s) {
    const LatencyFigures& light = step.light.latency_ms;
    Cumulative begun;
    for (const PartSecond& second : seconds) {
        begun.add(second.begun);
    }
    double in_flight = 0;
    Cumulative spare_queue;
    for (std::size_t i = 0; i < seconds.size(); ++i) {
        const PartSecond& second = seconds[i];
        const auto end_s = static_cast<double>(i + 1);
        const Stretch window = step.around(i);
        const auto pool = seconds.subspan(window.begin, std::min(window.end, seconds.size()) - window.begin);
        double ok = 0;
        double failed = 0;
        for (const PartSecond& each : pool) {
            ok += each.ok;
            failed += each.failed;
        }
        in_flight += static_cast<double>(second.begun - second.ok - second.failures.total());
        // Little's law, for the requests that arrived or for those that were served.
        const double in_service = std::max(begun.between(end_s - step.latency_s, end_s),
                                           step.latency_s * ok / static_cast<double>(pool.size()));
        const double backlog = in_flight - in_service;
        const double jitter_s = noise_s + beyond_chance * series[i].health.lateness_p90_ms / 1000;
        const double min_wait_ms = 1000 * std::max(min_wait_share * step.service_s, jitter_s);
        const LatencyFigures now = pooled_latency(pool);
        const bool is_slow = ok > 0 && now.mean > light.mean + min_wait_ms &&
                             now.p50 > light.p50 + min_wait_ms + median_doubt_ms(light, ok);
        spare_queue.add(backlog - min_wait_share * in_service - 1);
        // Latency shows a wait only once it is over, and not at all where a hang or an unfair queue holds
        // some.
        const bool piles_up = backlog > min_wait_share * in_service + jitter_s * second.begun +
                                            beyond_chance * (std::sqrt(in_service) + 1);
        const double usual = step.failure_share * (ok + failed);
        step.ticks.push_back(
            {.demand = static_cast<float>((1 - step.failure_share) *
                                          begun.between(end_s - 1 - step.latency_s, end_s - step.latency_s)),
             .done = static_cast<float>(second.ok),
             .failed = static_cast<float>(second.failed),
             .abandoned = abandoned_in(second.failures),
             .throttled = static_cast<float>(count_throttled(second.failures)),
             .backlog = static_cast<float>(std::max(0.0, backlog)),
             .wait_s = static_cast<float>(std::max(0.0, now.p50 - light.p50) / 1000),
             .longest_wait_s = static_cast<float>(std::max(0.0, second.p99_ms - light.p50) / 1000),
             .waits = is_slow || piles_up,
             .queued = in_flight > 0,
             .refuses = failed > usual + min_refused_share * (ok + failed) +
                                     beyond_chance * std::sqrt(usual * (1 - step.failure_share))});
    }
    // A slow flow's queue comes and goes with each request, so it is judged over its window.
    for (std::size_t i = 0; i < step.ticks.size(); ++i) {
        const Stretch window = step.around(i);
        step.ticks[i].queued &=
            spare_queue.between(static_cast<double>(window.begin), static_cast<double>(window.end)) > 0;
    }
}

/// Each figure's median over the healthy seconds, or its least where none is healthy.
std::optional<LatencyFigures> healthy_latency(const Series& series, const RequestFlow& vus) {
    std::vector<LatencyFigures> healthy;
    std::vector<LatencyFigures> others;
    for (std::size_t i = 0; i < vus.ticks.size(); ++i) {
        if (const auto& figures = series[i].completed_here.latency_ms) {
            (vus.ticks[i].healthy() ? healthy : others).push_back(*figures);
        }
    }
    if (healthy.empty() && others.empty()) {
        return std::nullopt;
    }
    LatencyFigures typical;
    for (const auto& [key, member] : latency_figure_keys) {
        std::vector<double> values;
        std::ranges::transform(healthy.empty() ? others : healthy, std::back_inserter(values), member);
        typical.*member = quantile(std::move(values), healthy.empty() ? 0 : 0.5);
    }
    return typical;
}

void add_whole_vus(const Run& run, double mean_length_s, Observation& seen) {
    RequestFlow& vus = seen.vus;
    vus.latency_s = mean_length_s;
    for (std::size_t scenario = 0; const auto& [first, count] : steps_by_scenario(run.plan)) {
        double passing = 1;
        for (const ObservedStep& step : std::span(seen.steps).subspan(first, count)) {
            passing *= std::pow(1 - step.lost_share, step.visits / std::max(seen.shares[scenario], 1e-12));
        }
        vus.failure_share += seen.shares[scenario++] * (1 - passing);
    }
    Cumulative asked;
    for (std::size_t i = 0; i < seen.steps.front().ticks.size(); ++i) {
        const Second& second = run.series[i];
        const auto end_s = static_cast<double>(i + 1);
        asked.add(!seen.cycle_s ? static_cast<double>(second.sent) : i < seen.load.size() ? seen.load[i] : 0);
        Tick& tick = vus.ticks.emplace_back(Tick{
            .demand = static_cast<float>((1 - vus.failure_share) *
                                         asked.between(end_s - 1 - mean_length_s, end_s - mean_length_s)),
            .done = static_cast<float>(second.completed_here.ok),
            .failed = static_cast<float>(second.completed_here.failures.total_judged()),
            .abandoned = abandoned_in(second.completed_here.failures),
            .excluded = seen.steps.front().ticks[i].excluded});
        for (const ObservedStep& step : seen.steps) {
            tick.waits = tick.waits || step.ticks[i].waits;
            tick.refuses = tick.refuses || step.ticks[i].refuses;
        }
    }
    seen.light_ms = healthy_latency(run.series, vus);
}

} // namespace

std::vector<PartSecond> seconds_of(const Run& run, Part part) {
    const auto whole = static_cast<std::size_t>(std::max(run.info.observed_s, run.info.duration_s));
    std::vector<PartSecond> seconds;
    for (const Second& second : std::span(run.series).first(std::min(whole, run.series.size()))) {
        seconds.push_back(part_second(run, second, part));
    }
    return seconds;
}

Observation observe(const Run& run) {
    Observation seen{.shares = shares_of(run.plan)};
    const std::vector<std::vector<PartSecond>> seconds = analysed_seconds(run);
    for (const Part& part : analysed_parts(run)) {
        seen.steps.push_back(light_step(run, seconds[seen.steps.size()]));
        seen.steps.back().part = part;
    }
    place_steps(run, seen);
    const double noise_s = std::min(machine_noise_s, min_cycle_share * seen.cycle_s.value_or(INFINITY));
    for (std::size_t i = 0; i < seen.steps.size(); ++i) {
        add_ticks(seen.steps[i], seconds[i], run.series, noise_s);
    }
    seen.shares = shares_in(run, seen.steps);
    const double mean_length_s = place_steps(run, seen);

    const std::vector<double> levels = area_by_second(run.profile.cut_at(std::floor(run.info.duration_s)));
    std::ranges::transform(levels, std::back_inserter(seen.load),
                           [&](double level) { return level / seen.cycle_s.value_or(1); });
    seen.load.resize(static_cast<std::size_t>(run.info.duration_s));

    const auto limits = generator_limits(run);
    seen.generator_limit = summarise(limits);
    for (ObservedStep& step : seen.steps) {
        for (std::size_t i = 0; i < step.ticks.size(); ++i) {
            Tick& tick = step.ticks[i];
            // What a late generator sends all at once is still in the server a second later.
            tick.excluded = static_cast<double>(i) < run.plan.warmup_s || limits[i] ||
                            (i > 0 && limits[i - 1]) || run.series[i].dropped.total() > 0;
            if (seen.cycle_s) {
                tick.demand = i < seen.load.size() ? seen.load[i] * step.visits * (1 - step.lost_share) : 0;
            }
        }
    }
    add_whole_vus(run, mean_length_s, seen);
    return seen;
}

} // namespace kneepoint
