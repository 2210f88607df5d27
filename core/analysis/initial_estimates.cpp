#include "core/analysis/initial_estimates.h"

#include "core/analysis/measured_passes.h"
#include "core/stats/descriptive.h"

namespace kneepoint {
namespace {

/// `first` is the index of the scenario's first request.
Path path_of(const MeanPass& way, int passes, std::size_t first, const Observation& seen,
             const Bottleneck& bottleneck) {
    // More passes than fit in this many steps are modelled as fewer and heavier ones.
    constexpr std::size_t max_steps = 60;
    const int kept = std::clamp(static_cast<int>(max_steps / way.steps.size()), 1, passes);
    Path path;
    // A request that this way leaves out passes its pauses on to the one before it.
    for (int pass = 0; pass < kept; ++pass) {
        for (std::size_t i = 0; i < way.steps.size(); ++i) {
            const MeanPass::Step& step = way.steps[i];
            const ObservedStep& observed = seen.steps[first + i];
            const double times =
                step.once ? static_cast<double>(pass == 0) : static_cast<double>(passes) / kept;
            const double visits = times * observed.visits_in(step);
            if (visits > 0 || path.steps.empty()) {
                path.steps.push_back({visits * observed.light.latency_ms.p50,
                                      visits * bottleneck.work[first + i],
                                      {},
                                      first + i});
            }
            path.steps.back().think.min_s += times * step.pauses.min_s;
            path.steps.back().think.max_s += times * step.pauses.max_s;
            for (const auto& [key, figure] : latency_figure_keys) {
                path.light_ms.*figure += visits * observed.light.latency_ms.*figure;
            }
        }
    }
    // A VU ends before its last pause, but after those within a WebSocket or a loop.
    const double within_s = std::max(0.0, path.steps.back().think.mean_s() - way.last_pause_s);
    path.steps.back().think = {within_s, within_s};
    return path;
}

Journey journey_of(const Run& run, const Observation& seen, const Bottleneck& bottleneck) {
    Journey journey;
    for (std::size_t scenario = 0; const Steps& steps : steps_by_scenario(run.plan)) {
        const MeanPass& mean = seen.passes[scenario];
        for (const MeanPass& way : mean.ways.empty() ? std::span(&mean, 1) : std::span(mean.ways)) {
            Path& path = journey.emplace_back(
                path_of(way, passes_of(run.plan, scenario), steps.first, seen, bottleneck));
            path.share = seen.shares[scenario] * way.share;
            // Only a whole scenario has a measured latency. A way's is the sum of its requests'.
            if (mean.ways.empty()) {
                path.light_ms = light_load_of(seconds_of(run, {true, scenario})).latency_ms;
            }
        }
        ++scenario;
    }
    return counts_steps(run.plan) ? journey : Journey();
}

} // namespace

Estimate rate_at_onset(const Bottleneck& bottleneck) {
    const RequestFlow& flow = bottleneck.flow;
    const Episode& episode = *bottleneck.main_episode();
    const double rate = *bottleneck.rough_capacity();
    // The onset rate was seen for only about three windows, and chance can set a collapse off early.
    constexpr double min_doubt = 0.03;
    const double doubt =
        std::max(min_doubt * rate, beyond_chance * std::sqrt(flow.dispersion * rate * flow.unit /
                                                             static_cast<double>(3 * flow.window)));
    // No queue would have grown under a load far below the capacity. Where the load jumped, the limit may lie
    // anywhere within the jump; on a ramp, the best rate trails it by little.
    constexpr double jump = 1.3;
    constexpr double max_trail = 1.15;
    const double onset_load =
        flow.mean(&Tick::demand, flow.around(episode.begin + sustained_windows * flow.window / 2));
    const bool jumped =
        onset_load > jump * flow.mean(&Tick::demand, before(episode.begin, sustained_windows * flow.window));
    const double top = jumped ? onset_load : std::min(onset_load + doubt, max_trail * rate);
    return {rate, std::max(rate / 2, rate - doubt), std::max(rate + doubt, top), true};
}

std::optional<Cause> risen_cause(const Run& run, const std::vector<std::size_t>& steps,
                                 const RequestFlow& flow, Stretch episode) {
    struct Tallied {
        CauseCounts failures;
        double requests = 0;
    } healthy, refusing;
    const std::vector<std::vector<PartSecond>> seconds = analysed_seconds(run);
    // The last failures may fall in a part of a second, which the flow does not have.
    const std::size_t end = episode.end == flow.ticks.size() ? run.series.size() : episode.end;
    for (std::size_t i = 0; i < end; ++i) {
        const Tick& tick = flow.ticks[std::min(i, flow.ticks.size() - 1)];
        if (i < episode.begin ? tick.healthy() : tick.refuses && !tick.excluded) {
            Tallied& side = i < episode.begin ? healthy : refusing;
            for (const std::size_t step : steps) {
                const PartSecond own = i < seconds[step].size()
                                           ? seconds[step][i]
                                           : part_second(run, run.series[i], {false, step});
                side.failures += own.failures;
                side.requests += own.ok + own.failed;
            }
        }
    }
    std::optional<Cause> risen;
    double max_rise = 0;
    for (const auto& [cause, count] : refusing.failures.entries()) {
        const double usual = static_cast<double>(healthy.failures.of(cause)) * refusing.requests /
                             std::max(1.0, healthy.requests);
        if (const double rise = static_cast<double>(count) - usual - beyond_chance * std::sqrt(usual);
            is_judged(cause) && rise > max_rise) {
            risen = cause;
            max_rise = rise;
        }
    }
    return risen;
}

InitialEstimates initial_estimates(const Run& run, const Observation& seen, const Bottleneck& bottleneck,
                                   double capacity) {
    const RequestFlow& flow = bottleneck.flow;
    const Episode& episode = *bottleneck.main_episode();
    const std::optional<Cause> cause = risen_cause(run, bottleneck.steps(), flow, episode);
    const bool has_plateau = episode.kind == Episode::Kind::Overload;
    InitialEstimates initial{.seen = {.capacity = capacity,
                                      .failure_share = seen.vus.failure_share,
                                      .light_ms = seen.light_ms,
                                      .journey = journey_of(run, seen, bottleneck)},
                             .best_rate = capacity,
                             .lowest_rate = capacity,
                             .queues = !has_plateau || bottleneck.limit->queues,
                             .collapses = !has_plateau && episode.floor,
                             .profile = run.profile,
                             .series = run.series};
    // A pool serves more as its load rises, so it was never seen above its plateau before.
    initial.loses_by_chance =
        !initial.queues && !bottleneck.is_rate_limited() && episode.best_rate <= bottleneck.limit->rate.high;
    if (episode.floor) {
        initial.lowest_rate = episode.floor->rate;
        initial.backlog = episode.floor->backlog;
    }
    std::vector<double> backlog_when_full;
    double longest_wait_s = 0;
    double slowest_s = 0;
    for (std::size_t i = episode.begin; i < episode.end; ++i) {
        const Tick& tick = flow.ticks[i];
        longest_wait_s = std::max<double>(longest_wait_s, tick.wait_s);
        slowest_s = std::max(slowest_s, flow.latency_s + tick.longest_wait_s);
        if (tick.refuses && tick.failed > 2 * tick.abandoned) {
            backlog_when_full.push_back(tick.backlog);
        }
    }
    if (!backlog_when_full.empty()) {
        initial.seen.queue = std::max(flow.unit, quantile(backlog_when_full, 0.75));
    }
    // A request that times out while all responses come far sooner was not waiting its turn. It was dropped.
    if (const Client client(run.plan); cause == Cause::Timeout && has_plateau &&
                                       std::ranges::all_of(bottleneck.steps(), [&](std::size_t step) {
                                           return 2 * slowest_s < client.of(step).timeout_s;
                                       })) {
        initial.seen.queue = std::max(flow.unit, longest_wait_s * capacity);
        initial.seen.drops_silently = true;
    }
    if (cause && is_proxy_timeout(*cause)) {
        initial.seen.proxy_timeout_s = longest_wait_s + flow.latency_s;
    }
    return initial;
}

} // namespace kneepoint
