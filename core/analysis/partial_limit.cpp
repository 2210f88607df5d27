#include "core/analysis/partial_limit.h"

#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <numeric>

namespace kneepoint {
namespace {

/// Fewer seconds than this can line up by chance.
constexpr std::size_t min_seconds = 6;
/// A limit is partial where it lies below this share of the throughput. Less of a gap will do where the
/// median request hardly waits.
constexpr double clearly_below = 0.88;
constexpr double just_below = 0.97;
/// The least half-width of the interval, as a share: the slowest of a second is known only to a request.
constexpr double min_doubt = 0.01;

/// The seconds from where the longest wait began to grow, up to the first timeout, which cuts that wait
/// short.
Stretch growing_queue(const RequestFlow& flow, Stretch episode) {
    // A queue that holds this share of its longest wait does not run empty by chance.
    constexpr double standing_queue_share = 0.08;
    Stretch stretch{episode.begin, episode.begin};
    float longest_s = 0;
    for (; stretch.end < episode.end; ++stretch.end) {
        const Tick& tick = flow.ticks[stretch.end];
        if (tick.abandoned > 0 || tick.excluded || tick.longest_wait_s < longest_s / 2) {
            break;
        }
        longest_s = std::max(longest_s, tick.longest_wait_s);
    }
    const auto held_queue = [&](const Tick& tick) {
        return !tick.excluded &&
               tick.longest_wait_s > std::max(standing_queue_share * longest_s, 2 * flow.latency_s);
    };
    while (stretch.begin > 0 && held_queue(flow.ticks[stretch.begin - 1])) {
        --stretch.begin;
    }
    return stretch;
}

/// For each second, the arrivals up to that of its slowest request.
std::vector<double> arrivals_reached(const RequestFlow& flow, Stretch stretch) {
    // Users ask for more than they send, so arrivals are counted from what ended and what is left.
    std::vector<double> arrived{0};
    double ended = 0;
    for (const Tick& tick : std::span(flow.ticks).first(stretch.end)) {
        ended += tick.done + tick.failed;
        arrived.push_back(ended + tick.backlog);
    }
    std::vector<double> reached;
    for (std::size_t i = stretch.begin; i < stretch.end; ++i) {
        const double sent_s = std::max(0.0, static_cast<double>(i + 1) - flow.ticks[i].longest_wait_s);
        const std::size_t second = std::min(i, static_cast<std::size_t>(sent_s));
        reached.push_back(
            std::lerp(arrived[second], arrived[second + 1], sent_s - static_cast<double>(second)));
    }
    return reached;
}

} // namespace

std::optional<Plateau> partial_queue_in(const RequestFlow& flow, Stretch episode) {
    const Stretch stretch = growing_queue(flow, episode);
    if (flow.window > 1 || stretch.size() < min_seconds) {
        return std::nullopt;
    }
    Plateau plateau{.seconds = Seconds(stretch.size()), .queues = true, .is_limit = true, .is_partial = true};
    std::iota(plateau.seconds.begin(), plateau.seconds.end(), stretch.begin);
    const std::vector<double> times(plateau.seconds.begin(), plateau.seconds.end());
    const std::vector<double> reached = arrivals_reached(flow, stretch);
    const Line pace = fit_line(times, reached);

    // Slow outliers, and a queue that serves out of turn, give waits that jump about. A fixed delay gives
    // none that grow.
    constexpr double max_scatter = 0.1;
    constexpr double min_growth = 3;
    const std::vector<double> waits = amounts_in(flow, &Tick::longest_wait_s, plateau.seconds);
    const double longest_s = std::ranges::max(waits);
    if (!(pace.slope > 0) || longest_s < min_growth * waits.front() ||
        pace.scatter / pace.slope > max_scatter * longest_s) {
        return std::nullopt;
    }
    Seconds overloaded;
    std::ranges::copy_if(plateau.seconds, std::back_inserter(overloaded),
                         [&](std::size_t i) { return flow.ticks[i].demand > pace.slope; });
    if (overloaded.size() < min_seconds) {
        return std::nullopt;
    }
    // The lower quartile, since a throughput that fell is a collapse, and no partial limit.
    const double served = quantile(amounts_in(flow, &Tick::done, overloaded), 0.25);
    const bool most_are_quick =
        median(amounts_in(flow, &Tick::wait_s, overloaded)) < max_scatter * median(waits);
    if (pace.slope > (most_are_quick ? just_below : clearly_below) * served) {
        return std::nullopt;
    }
    std::vector<double> advances(reached.size());
    std::adjacent_difference(reached.begin(), reached.end(), advances.begin());
    plateau.variance = variance(std::span(advances).subspan(1));
    plateau.demand = mean(amounts_in(flow, &Tick::demand, overloaded));
    const auto count = static_cast<double>(advances.size() - 1);
    const double doubt =
        std::max(min_doubt * pace.slope, t_factor(0.95, count - 1) * std::sqrt(plateau.variance / count));
    plateau.rate = {pace.slope, std::max(0.0, pace.slope - doubt), pace.slope + doubt, true};
    std::erase_if(plateau.seconds, [&](std::size_t i) { return !episode.holds(i); });
    return plateau.seconds.empty() || 2 * doubt > pace.slope ? std::nullopt : std::optional(plateau);
}

std::optional<Plateau> partial_refusal_in(const RequestFlow& flow, Stretch episode) {
    // A pool's losses start as gently, but they curve upwards, and by this share of the load they are steep.
    constexpr double min_lost_share = 0.03;
    constexpr double max_slope = 0.6;
    // The load must have gone this far past the limit to show that the losses keep to a line.
    constexpr double min_overload = 1.5;
    Seconds busy;
    for (std::size_t i = episode.begin + 1; i + 2 < episode.end; ++i) {
        const Tick& tick = flow.ticks[i];
        // A backlog that grows, or work that is given up, makes the losses no measure of the excess.
        if (tick.abandoned > 0 || tick.excluded || tick.wait_s > flow.latency_s) {
            return std::nullopt;
        }
        busy.push_back(i);
    }
    if (busy.size() < 2 * min_seconds * flow.window) {
        return std::nullopt;
    }
    const auto losses_in = [&](std::span<const std::size_t> seconds) -> std::optional<Line> {
        const std::vector<double> failed = amounts_in(flow, &Tick::failed, seconds);
        std::vector<double> loads;
        std::vector<double> lost;
        for (std::size_t k = 0; const std::size_t i : seconds) {
            loads.push_back(flow.mean(&Tick::demand, {before(i, 2).begin, i + 3}));
            lost.push_back(failed[k++] - flow.failure_share * flow.ticks[i].demand);
        }
        return variance(loads) > 0 ? std::optional(fit_line(loads, lost)) : std::nullopt;
    };
    const auto line = losses_in(busy);
    const auto first_half = losses_in(std::span(busy).first(busy.size() / 2));
    const auto second_half = losses_in(std::span(busy).subspan(busy.size() / 2));
    if (!line || !first_half || !second_half) {
        return std::nullopt;
    }
    const double limit = line->mean_x - line->mean_y / line->slope;
    const double peak = std::ranges::max(amounts_in(flow, &Tick::demand, busy));
    const bool is_straight = std::abs(second_half->slope - first_half->slope) +
                                 std::hypot(first_half->slope_error(), second_half->slope_error()) <
                             line->slope / 2;
    if (line->slope + beyond_chance * line->slope_error() > (is_straight ? max_slope : max_slope / 4) ||
        line->slope < 2 * beyond_chance * line->slope_error() ||
        line->mean_y < min_lost_share * line->mean_x || limit < peak / (2 * min_overload * min_overload) ||
        peak < min_overload * limit) {
        return std::nullopt;
    }
    const double doubt =
        t_factor(0.95, line->count - 2) / line->slope *
        std::hypot(line->scatter / std::sqrt(line->count), (line->mean_x - limit) * line->slope_error());
    return Plateau{.seconds = busy,
                   .rate = {limit, std::max(0.0, limit - doubt), limit + doubt, true},
                   .demand = line->mean_x,
                   .variance = line->scatter * line->scatter,
                   .is_limit = true,
                   .is_partial = true};
}

} // namespace kneepoint
