#include "core/analysis/bottleneck.h"

#include "core/analysis/slowdown.h"
#include "core/analysis/step_groups.h"
#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

namespace kneepoint {
namespace {

/// Latency is only a guess of a step's cost: about this share off, and more where no load was light.
constexpr double weight_doubt = 0.25;
constexpr double blind_weight_doubt = 0.6;
constexpr double clearly_less = 0.5;

/// Scales the steps' costs so that a mean VU's add up to 1.
std::vector<double> work_of(const Observation& seen, const StepGroup& steps, bool by_latency) {
    std::vector<double> work(seen.steps.size());
    double per_vu = 0;
    for (const std::size_t i : steps) {
        work[i] = by_latency ? seen.steps[i].service_s : 1;
        per_vu += work[i] * seen.steps[i].visits;
    }
    std::ranges::transform(work, work.begin(), [&](double cost) { return cost / per_vu; });
    return work;
}

RequestFlow flow_of(const Observation& seen, const std::vector<double>& work) {
    RequestFlow flow{.ticks = std::vector<Tick>(seen.vus.ticks.size()), .unit = 0, .window = SIZE_MAX};
    for (std::size_t k = 0; k < work.size(); ++k) {
        const ObservedStep& step = seen.steps[k];
        const double share = work[k] * step.visits;
        flow.latency_s += share * step.latency_s;
        flow.dispersion += share * step.dispersion;
        flow.failure_share += share * step.failure_share;
        flow.unit += share * work[k];
        flow.window = std::min(flow.window, share > 0 ? step.window : SIZE_MAX);
    }
    for (std::size_t i = 0; i < flow.ticks.size(); ++i) {
        Tick& sum = flow.ticks[i];
        // Each step is weighted by the work that it has in this second.
        double present = 0;
        double waiting = 0;
        double queued = 0;
        for (std::size_t k = 0; k < work.size(); ++k) {
            const Tick& tick = seen.steps[k].ticks[i];
            if (work[k] == 0) {
                continue;
            }
            for (const auto amount : {&Tick::demand, &Tick::done, &Tick::failed, &Tick::abandoned,
                                      &Tick::throttled, &Tick::backlog}) {
                sum.*amount += static_cast<float>(work[k]) * tick.*amount;
            }
            const double say = work[k] * (tick.done + tick.backlog + 1e-3);
            present += say;
            waiting += tick.waits ? say : 0;
            queued += tick.queued ? say : 0;
            sum.wait_s += static_cast<float>(say) * tick.wait_s;
            sum.longest_wait_s = std::max(sum.longest_wait_s, tick.longest_wait_s);
            sum.refuses = sum.refuses || tick.refuses;
        }
        sum.wait_s /= static_cast<float>(present);
        sum.waits = 2 * waiting > present;
        sum.queued = 2 * queued > present;
        sum.excluded = seen.vus.ticks[i].excluded;
    }
    return flow;
}

/// The plateau of the last regime that is long enough to trust, pooled with all other regimes at its level.
std::optional<Plateau> limit_of(const Bottleneck& found, bool closed) {
    constexpr std::size_t trusted_windows = 4;
    std::vector<const Regime*> limits;
    for (const Episode& episode : found.episodes) {
        for (const Regime& regime : episode.regimes) {
            if (episode.kind == Episode::Kind::Overload && regime.is_limit && !regime.outgrown) {
                limits.push_back(&regime);
            }
        }
    }
    const Regime* last = nullptr;
    for (const Regime* regime : limits) {
        if (last == nullptr ||
            regime->seconds.size() >= std::min(last->seconds.size(), trusted_windows * found.flow.window)) {
            last = regime;
        }
    }
    if (last == nullptr) {
        return std::nullopt;
    }
    Seconds seconds;
    for (const Regime* regime : limits) {
        if (regime->queues == last->queues && regime->rate.low * (1 - min_change) <= last->rate.high &&
            last->rate.low * (1 - min_change) <= regime->rate.high) {
            seconds.insert(seconds.end(), regime->seconds.begin(), regime->seconds.end());
        }
    }
    // A partial limit is not the mean throughput of its seconds, so it cannot be pooled.
    return seconds == last->seconds || last->is_partial
               ? Plateau(*last)
               : measure_plateau(
                     found.flow, seconds,
                     {.uptime = uptime_of(found.stalls, found.flow.ticks.size()), .closed = closed});
}

/// Wrong weights matter as far as the steps were served out of their proportions, and they show as a sum that
/// moves with the mix.
void allow_for_weights(const Observation& seen, Bottleneck& found) {
    const Seconds& seconds = found.limit->seconds;
    const std::vector<double> all = amounts_in(found.flow, &Tick::done, seconds);
    const double usual_doubt = found.main_episode()->carried > 0 ? weight_doubt : blind_weight_doubt;
    Estimate& rate = found.limit->rate;
    double half_width = rate.high - rate.value;
    for (const std::size_t k : found.steps()) {
        const ObservedStep& step = seen.steps[k];
        std::vector<double> excess = amounts_in(step, &Tick::done, seconds);
        std::ranges::transform(excess, all, excess.begin(), [&](double own, double sum) {
            return found.work[k] * (own - sum * step.visits);
        });
        double doubt = usual_doubt;
        if (seconds.size() > 3 && variance(excess) > 1e-9 * std::pow(rate.value, 2)) {
            const Line line = fit_line(excess, all);
            const double error = line.slope_error();
            doubt =
                std::clamp(doubt, std::min(1.0, std::abs(line.slope)) - error, std::abs(line.slope) + error);
        }
        half_width = std::hypot(half_width, 2 * doubt * mean(excess));
    }
    rate = {rate.value, std::max(0.0, rate.value - half_width), rate.value + half_width};
}

Bottleneck follow(const Run& run, const Observation& seen, std::vector<double> work) {
    Bottleneck found{std::move(work)};
    found.flow = flow_of(seen, found.work);
    found.stalls = find_stalls(found.flow);
    found.episodes = find_episodes(found.flow, found.stalls, run);
    found.limit = limit_of(found, is_closed(run.plan));
    return found;
}

bool has_grown(const Bottleneck& found) {
    return std::ranges::any_of(found.episodes, [](const Episode& episode) {
        return std::ranges::any_of(episode.regimes, &Regime::outgrown);
    });
}

/// A full resource does the same work in every second, so the right weights give the steadiest sum. Latency
/// is the first guess, but a limiter counts requests alike, and a step may have a resource to itself after
/// all.
std::vector<Bottleneck> weigh(const Run& run, const Observation& seen, const StepGroup& steps) {
    std::vector<Bottleneck> all{follow(run, seen, work_of(seen, steps, true))};
    const std::vector<Episode>& episodes = all.front().episodes;
    const Episode episode =
        episodes.empty() ? Episode() : std::ranges::max(episodes, {}, &Episode::shortfall);
    if (seen.steps.size() == 1 || episode.regimes.empty()) {
        return all;
    }
    Seconds busy;
    for (const Regime& regime : episode.regimes) {
        busy.insert(busy.end(), regime.seconds.begin(), regime.seconds.end());
    }
    const std::size_t block = std::min(all.front().flow.window, busy.size());
    const auto scatter_of = [&](const RequestFlow& flow) {
        const std::vector<double> done = block_means(amounts_in(flow, &Tick::done, busy), block);
        return (variance(done) + std::pow(flow.unit / static_cast<double>(block), 2) / 6) /
               std::pow(mean(done), 2);
    };
    const bool queues = episode.regimes.front().queues;
    const bool is_throttled = episode.regimes.back().throttled;
    const StepGroup counted = queues ? steps : behind_limiter(seen, steps, episode);
    const std::vector<double> alike = work_of(seen, counted, false);
    if (counted.size() > 1 &&
        (is_throttled ||
         scatter_of(flow_of(seen, alike)) < (queues ? clearly_less : 1) * scatter_of(all.front().flow))) {
        // Many light steps are steady by their number alone, so in a queue they must not raise the figure.
        Bottleneck by_count = follow(run, seen, alike);
        if (!queues || is_throttled ||
            (by_count.rough_capacity() &&
             (1 - min_change / 2) * *by_count.rough_capacity() < all.front().rough_capacity())) {
            all.front() = std::move(by_count);
        }
    }
    if (all.front().limit && !all.front().limit->is_partial && !is_throttled) {
        allow_for_weights(seen, all.front());
    }
    for (const std::size_t step : steps) {
        if (steps.size() > 1 && scatter_of(seen.steps[step]) < clearly_less * scatter_of(all.front().flow)) {
            // A step that gained while its group did not took that from the others, so it shares after all.
            Bottleneck alone = follow(run, seen, work_of(seen, {step}, true));
            if (!has_grown(alone) || has_grown(all.front())) {
                all.push_back(std::move(alone));
            }
        }
    }
    return all;
}

} // namespace

std::vector<std::size_t> Bottleneck::steps() const {
    StepGroup used;
    for (std::size_t i = 0; i < work.size(); ++i) {
        if (work[i] > 0) {
            used.push_back(i);
        }
    }
    return used;
}

const Episode* Bottleneck::main_episode() const {
    const Episode* trouble = nullptr;
    const Episode* overload = nullptr;
    for (const Episode& episode : episodes) {
        // A briefer slowness, with no VU lost or left behind, is any machine's hiccup.
        constexpr std::size_t lasting_windows = 3;
        if (episode.kind == Episode::Kind::Collapse && (episode.floor || !limit)) {
            return &episode;
        }
        if (limit && episode.holds(limit->seconds.front())) {
            overload = &episode;
        } else if (episode.kind == Episode::Kind::Trouble &&
                   (episode.shortfall > 0 || episode.size() >= lasting_windows * flow.window)) {
            trouble = &episode;
        }
    }
    return overload != nullptr ? overload : trouble;
}

bool Bottleneck::is_rate_limited() const {
    const Episode* episode = main_episode();
    if (episode == nullptr || episode->kind != Episode::Kind::Overload || limit->queues) {
        return false;
    }
    const double chance =
        beyond_chance * std::sqrt(limit->variance / static_cast<double>(sustained_windows * flow.window));
    const bool allowed_burst = (1 - min_change) * episode->best_rate > limit->rate.value + chance;
    return limit->steady || limit->throttled || allowed_burst;
}

std::optional<double> Bottleneck::rough_capacity() const {
    const Episode* episode = main_episode();
    if (episode == nullptr || episode->kind != Episode::Kind::Collapse) {
        // Weights that are in doubt can leave the rate unknown.
        return limit && (steps().size() == 1 || 2 * limit->rate.low > limit->rate.value)
                   ? std::optional(limit->rate.value)
                   : std::nullopt;
    }
    if (episode->regimes.empty()) {
        return episode->best_rate;
    }
    const Regime& first = episode->regimes.front();
    const bool best_was_luck = !episode->floor && had_head_start(flow, *episode) &&
                               first.seconds.size() >= long_windows * flow.window;
    return best_was_luck ? first.rate.value : std::max(episode->best_rate, first.rate.value);
}

std::vector<Bottleneck> find_bottlenecks(const Run& run, const Observation& seen) {
    std::vector<Bottleneck> all;
    for (const StepGroup& steps : group_steps(seen)) {
        // A limiter's bottleneck may have taken these steps in already.
        if (std::ranges::none_of(all, [&](const Bottleneck& each) { return each.work[steps.front()] > 0; })) {
            std::ranges::move(weigh(run, seen, steps), std::back_inserter(all));
        }
    }
    std::ranges::stable_sort(all, {}, [](const Bottleneck& each) {
        return std::pair(each.rough_capacity().value_or(INFINITY), each.main_episode() == nullptr);
    });
    return all;
}

} // namespace kneepoint
