#include "core/analysis/plateau.h"

#include "core/stats/change_points.h"
#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <numeric>

namespace kneepoint {
namespace {

/// A machine's speed differs by about this share from one run to the next, which no single run can show.
constexpr double repeatability = 0.005;
/// Throughput follows the load while 1% more load brings over this many percent more of it.
constexpr double following = 0.5;
/// A pool refuses chance bursts long before it is full, but never this much of its load.
constexpr double clear_overload = 1.25;
/// Failures that come with no such rise of the load may have another cause.
constexpr double clear_rise = 1.15;
/// A queue that has shrunk to this share of its peak may run empty at any moment.
constexpr double drained = 0.1;

/// Seconds are pooled until they hold a few requests and one response time, so that each pool is a fair
/// sample.
std::size_t block_length(const RequestFlow& flow, const Seconds& seconds) {
    constexpr double min_requests = 4;
    constexpr std::size_t min_blocks = 4;
    const double requests_per_s = mean(amounts_in(flow, &Tick::done, seconds)) / flow.unit;
    const double wanted = std::max(min_requests / std::max(requests_per_s, 1e-3), flow.latency_s);
    return std::max<std::size_t>(1, std::min<std::size_t>(std::llround(wanted), seconds.size() / min_blocks));
}

/// Each value's mean with its two neighbours on each side.
std::vector<double> smoothed(std::span<const double> values) {
    std::vector<double> means;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t begin = before(i, 2).begin;
        means.push_back(mean(values.subspan(begin, std::min(values.size(), i + 3) - begin)));
    }
    return means;
}

/// Where a count begins and ends, each worker is some way into a request, evenly likely.
double rounding_variance(const RequestFlow& flow, double rate) {
    return flow.unit * std::max(flow.unit, rate * flow.latency_s) / 6;
}

/// A floor for a second's variance, since a few seconds can agree by luck. A busy server's count varies as
/// its service times do; half of that allows for what else is in a latency.
double service_variance(const RequestFlow& flow, double rate) {
    return flow.dispersion * rate * flow.unit / 2;
}

bool queues_in(const RequestFlow& flow, const Seconds& seconds) {
    return 2 * std::ranges::count_if(seconds, [&](std::size_t i) { return flow.ticks[i].waits; }) >
           std::ssize(seconds);
}

/// The weights taper off at both ends, which cancels the rhythm of workers that finish in turn.
double tapered_mean(std::span<const double> values, std::size_t taper) {
    double sum = 0;
    double weights = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto weight = static_cast<double>(std::min({i + 1, values.size() - i, taper}));
        sum += weight * values[i];
        weights += weight;
    }
    return sum / weights;
}

/// Leaves out the shoulder before the load got to `rate`, and the end of a drain.
Seconds fully_busy(const RequestFlow& flow, const Seconds& seconds, double rate) {
    Seconds kept;
    double peak_backlog = 0;
    for (const std::size_t i : seconds) {
        const Tick& tick = flow.ticks[i];
        peak_backlog = std::max<double>(peak_backlog, tick.backlog);
        // Choosing by a slow flow's chance arrivals would choose its lucky seconds.
        const Stretch around = flow.window > 1 && !tick.queued
                                   ? Stretch{before(i, 2 * flow.window).begin, i + 2 * flow.window}
                                   : flow.around(i);
        const bool overloaded = flow.mean(&Tick::demand, around) >= rate;
        const bool drains =
            (tick.queued && tick.backlog > drained * peak_backlog) || tick.done > clear_overload * rate;
        if (overloaded || (!kept.empty() && tick.waits && drains)) {
            kept.push_back(i);
        }
    }
    return kept;
}

/// By how many percent throughput rises for 1% more demand.
Estimate elasticity_of(const std::vector<double>& demand, const std::vector<double>& done,
                       double variance_floor) {
    if (demand.size() < 3 || variance(demand) <= 1e-9 * std::pow(mean(demand), 2)) {
        return {0, -INFINITY, INFINITY};
    }
    const Line line = fit_line(demand, done);
    const double scale = line.mean_x / line.mean_y;
    const double doubt = t_factor(0.95, line.count - 2) * scale *
                         std::sqrt(std::max(line.scatter * line.scatter, variance_floor) / line.spread_x);
    return {line.slope * scale, line.slope * scale - doubt, line.slope * scale + doubt};
}

} // namespace

std::vector<double> block_means(std::span<const double> values, std::size_t length) {
    std::vector<double> means;
    for (; values.size() >= length; values = values.subspan(length)) {
        means.push_back(mean(values.first(length)));
    }
    return means;
}

std::vector<double> amounts_in(const RequestFlow& flow, float Tick::*amount,
                               std::span<const std::size_t> seconds) {
    std::vector<double> amounts;
    std::ranges::transform(seconds, std::back_inserter(amounts),
                           [&](std::size_t i) { return flow.ticks[i].*amount; });
    return amounts;
}

double shortfall_in(const RequestFlow& flow, const Seconds& seconds, double variance, double start,
                    double uptime) {
    double worst = 0;
    double behind = start;
    double asked = 0;
    double length_s = 0;
    for (const std::size_t i : seconds) {
        behind += flow.ticks[i].demand - uptime * flow.ticks[i].done;
        asked += flow.ticks[i].demand;
        ++length_s;
        if (behind <= 0) {
            behind = asked = length_s = 0;
            continue;
        }
        const double in_service = asked / length_s * flow.latency_s;
        const double chance =
            std::sqrt(variance * length_s +
                      flow.unit * (flow.failure_share * asked + flow.dispersion * in_service + flow.unit));
        worst = behind > repeatability * asked + beyond_chance * chance ? std::max(worst, behind) : worst;
    }
    return worst;
}

Plateau measure_plateau(const RequestFlow& flow, const Seconds& busy, const PlateauContext& context) {
    Plateau plateau{busy};
    bool was_exceeded = context.period > 0;
    // The rate decides which seconds are fully busy, and those seconds give the rate, so this iterates.
    for (int round = 0; round < 2 && context.period == 0; ++round) {
        const double rate = context.uptime * mean(amounts_in(flow, &Tick::done, plateau.seconds));
        if (Seconds kept = fully_busy(flow, busy, rate); kept.size() >= 2) {
            plateau.seconds = std::move(kept);
            was_exceeded = true;
        }
    }
    const Seconds& seconds = plateau.seconds;
    const std::size_t length = context.period > 0 ? context.period : block_length(flow, seconds);
    const std::vector<double> each_second = amounts_in(flow, &Tick::done, seconds);
    const std::vector<double> done = block_means(each_second, std::min(length, seconds.size()));
    const std::vector<double> demand =
        block_means(amounts_in(flow, &Tick::demand, seconds), std::min(length, seconds.size()));
    const double rate = tapered_mean(each_second, context.period > 0 ? 1 : length);
    const auto block_s = static_cast<double>(length);
    const auto total_s = static_cast<double>(seconds.size());

    plateau.queues = queues_in(flow, seconds);
    const double rounding = rounding_variance(flow, rate);
    const double floor = plateau.queues ? service_variance(flow, rate) : 0;
    const double measured = std::max(0.0, variance(done) * block_s - rounding / block_s);
    plateau.variance = std::max(floor, measured * variance_inflation(done));
    const double half_width = std::hypot(t_factor(0.95, std::max(1.0, static_cast<double>(done.size()) - 1)) *
                                             std::sqrt(plateau.variance / total_s),
                                         2 * std::sqrt(rounding) / total_s, repeatability * rate);
    plateau.rate = {context.uptime * rate, context.uptime * std::max(0.0, rate - half_width),
                    context.uptime * (rate + half_width)};

    // Random failures would leave the arrivals' noise in the throughput, and add their own. The factor is the
    // top of a variance's confidence interval, since a few blocks can agree by luck.
    constexpr double share_if_steady = 0.5;
    constexpr std::size_t min_blocks = 5;
    plateau.demand = mean(demand);
    const double counted = rate * flow.unit / block_s;
    const double by_chance =
        std::min(counted, noise_variance(demand) + std::max(0.0, 1 - rate / plateau.demand) * counted);
    plateau.steady =
        done.size() >= min_blocks &&
        measured / block_s * (1 + 2 * beyond_chance / std::sqrt(static_cast<double>(done.size()))) <=
            share_if_steady * by_chance;

    // Chance arrivals carry a little throughput with them even at a limit, so the trend of the load is what
    // counts.
    const std::vector<double> trend = smoothed(demand);
    const Estimate elasticity = elasticity_of(trend, done, floor / block_s);
    const bool follows = elasticity.low > following && elasticity.value > std::midpoint(following, 1.0);
    const double high_demand = quantile(trend, 0.75);
    const bool far_past = done.size() >= min_blocks - 1 && high_demand >= clear_overload * rate &&
                          high_demand >= clear_rise * context.carried;
    plateau.throttled = 2 * mean(amounts_in(flow, &Tick::throttled, seconds)) >
                        mean(amounts_in(flow, &Tick::failed, seconds));
    const bool is_metered =
        plateau.throttled ||
        (plateau.steady && (high_demand >= clear_rise * rate || done.size() >= 2 * min_blocks));
    // Users send less to a server that slows, so the users must rise further to show that throughput stands
    // still.
    const bool stands_still =
        far_past || ((plateau.queues || is_metered) && (!context.closed || elasticity.high < following));
    const double start = context.owns_backlog ? flow.ticks[seconds.front() - 1].backlog : 0;
    // A rate that is not known within half says nothing.
    plateau.is_limit = was_exceeded && 2 * plateau.rate.low > plateau.rate.value &&
                       rate * total_s >= 2 * flow.unit && stands_still && !follows &&
                       shortfall_in(flow, seconds, std::max(floor, measured), start, context.uptime) > 0;
    return plateau;
}

std::vector<Seconds> split_into_regimes(const RequestFlow& flow, const Seconds& busy, double smallest_step) {
    const std::size_t length = block_length(flow, busy);
    const auto block_s = static_cast<double>(length);
    const std::vector<double> done = block_means(amounts_in(flow, &Tick::done, busy), length);
    const double rate = mean(done);
    const double noise = std::max({noise_variance(done), rounding_variance(flow, rate) / block_s / block_s,
                                   2 * service_variance(flow, rate) / block_s});
    std::vector<Seconds> regimes;
    std::vector<std::size_t> ends = change_points(done, noise, smallest_step);
    ends.push_back(done.size());
    for (std::size_t begin = 0; const std::size_t end : ends) {
        // A change of level falls within a block, so a long regime leaves out the block next to the change.
        constexpr std::size_t long_blocks = 5;
        const std::size_t edge = end - begin >= long_blocks ? 1 : 0;
        regimes.emplace_back(
            busy.begin() + static_cast<std::ptrdiff_t>(begin > 0 ? (begin + edge) * length : 0),
            end < done.size() ? busy.begin() + static_cast<std::ptrdiff_t>((end - edge) * length)
                              : busy.end());
        begin = end;
    }
    return regimes;
}

} // namespace kneepoint
