#include "core/analysis/stalls.h"

#include "core/stats/change_points.h"
#include "core/stats/descriptive.h"

namespace kneepoint {
namespace {

/// A pause of one second that lies across two seconds takes half of each. A longer one leaves next to no
/// throughput.
constexpr double dipped_share = 0.6;
constexpr double stalled_share = 0.25;
/// Throughput is back at this share of what it was. After a deep fall, the server may come back weakened.
constexpr double restored_share = 0.8;
constexpr double weakened_share = 0.2;
/// The windows whose throughput a second is compared with.
constexpr std::size_t usual_windows = 3;

/// A server with room catches up within a second, so its pause shows only as a lone spike of latency.
std::optional<Stall> spike_at(const RequestFlow& flow, std::size_t begin) {
    // The median request of that second waited this long, and this many light latencies.
    constexpr double min_wait_s = 0.1;
    constexpr double min_latencies = 4;
    const std::vector<Tick>& ticks = flow.ticks;
    const std::size_t slowest = ticks[begin + 1].wait_s > ticks[begin].wait_s ? begin + 1 : begin;
    const auto next =
        std::span(ticks).subspan(slowest + 1).first(std::min<std::size_t>(2, ticks.size() - slowest - 1));
    // A longer pause would have left a whole second empty.
    constexpr double max_length_s = 2.5;
    if (flow.window > 1 || !ticks[begin - 1].healthy() || ticks[begin - 1].done == 0 ||
        ticks[slowest].longest_wait_s > max_length_s || !ticks[begin].saturated() ||
        ticks[slowest].wait_s <
            std::max(min_wait_s, min_latencies * (1 + flow.dispersion) * flow.latency_s) ||
        !(next.empty() || std::ranges::any_of(next, &Tick::healthy))) {
        return std::nullopt;
    }
    return Stall{{begin, begin + 1}, ticks[slowest].longest_wait_s};
}

/// The stall in which throughput falls from this second on and then comes back, if there is one.
std::optional<Stall> dip_from(const RequestFlow& flow, std::size_t begin) {
    const std::vector<Tick>& ticks = flow.ticks;
    const Tick& first = ticks[begin];
    const Tick& previous = ticks[begin - 1];
    const std::size_t usual_s =
        std::max(usual_windows * flow.window, static_cast<std::size_t>(flow.latency_s));
    const double asked = flow.mean(&Tick::demand, flow.around(begin));
    const double usual = std::min(flow.mean(&Tick::done, before(begin, usual_s)), asked + previous.backlog);
    // Where a queue has outgrown the timeout, ok responses dry up though the server works on.
    const bool timed_out = previous.queued && flow.sum(&Tick::abandoned, {begin - 1, begin + 2}) > 0;
    if (first.done >= dipped_share * usual || !(first.saturated() || ticks[begin + 1].saturated()) ||
        timed_out || previous.excluded || first.excluded) {
        return std::nullopt;
    }
    const double back = std::clamp(2.0 * std::min(first.done, ticks[begin + 1].done), weakened_share * usual,
                                   restored_share * usual);
    Stall stall{{begin, begin + 1}};
    while (stall.end < ticks.size() && ticks[stall.end].done < back && ticks[stall.end].saturated()) {
        ++stall.end;
    }
    if (stall.end == ticks.size() || ticks[stall.end].done < back) {
        return std::nullopt;
    }
    const double expected = usual * static_cast<double>(stall.size());
    const double missing = expected - flow.sum(&Tick::done, stall);
    // A busy server's throughput scatters with its work, as the seconds before show.
    std::vector<double> earlier;
    for (std::size_t i = before(begin, usual_windows * usual_s).begin; i < begin; ++i) {
        earlier.push_back(ticks[i].done);
    }
    const double variance =
        std::max((previous.queued ? std::max(1.0, flow.dispersion) : 1) * usual * flow.unit,
                 previous.queued ? noise_variance(earlier) : 0);
    for (std::size_t i = stall.with_edges().begin; i < stall.with_edges().end; ++i) {
        stall.lost_s += std::max(0.0, 1 - ticks[i].done / usual);
    }
    const bool is_deep =
        missing > (1 - stalled_share) * expected || (stall.size() <= 2 && stall.lost_s > 1 - stalled_share);
    // An overloaded server that recovers only once the load has eased had collapsed.
    const bool was_relieved = previous.saturated() && stall.size() > usual_s &&
                              flow.mean(&Tick::demand, flow.around(stall.end)) < restored_share * asked;
    if (!is_deep || was_relieved ||
        missing <= beyond_chance * std::sqrt(variance * static_cast<double>(stall.size()))) {
        return std::nullopt;
    }
    stall.refuses = flow.sum(&Tick::failed, stall) - flow.sum(&Tick::abandoned, stall) > missing / 2;
    return stall;
}

std::vector<double> gaps_of(const std::vector<Stall>& stalls) {
    std::vector<double> gaps;
    for (std::size_t i = 1; i < stalls.size(); ++i) {
        gaps.push_back(static_cast<double>(stalls[i].end - stalls[i - 1].end));
    }
    return gaps;
}

} // namespace

std::vector<Stall> find_stalls(const RequestFlow& flow) {
    std::vector<Stall> stalls;
    for (std::size_t second = 1; second + 1 < flow.ticks.size(); ++second) {
        const auto dip = dip_from(flow, second);
        if (const auto stall = dip ? dip : spike_at(flow, second)) {
            stalls.push_back(*stall);
            second = stall->end;
        }
    }
    return stalls;
}

std::optional<double> period_of(const std::vector<Stall>& stalls) {
    std::vector<double> gaps = gaps_of(stalls);
    if (gaps.size() < 2) {
        return std::nullopt;
    }
    // Times are known to a second, and a garbage collector's rhythm wanders. A stall under light load may go
    // unseen.
    constexpr double wander = 0.15;
    const std::size_t all = gaps.size();
    std::erase_if(gaps,
                  [usual = median(gaps)](double gap) { return std::abs(gap - usual) > 1 + wander * usual; });
    return gaps.size() >= 2 && 3 * gaps.size() >= 2 * all ? std::optional(mean(gaps)) : std::nullopt;
}

double uptime_of(const std::vector<Stall>& stalls, std::size_t seconds) {
    std::vector<Stall> pauses;
    std::ranges::copy_if(stalls, std::back_inserter(pauses), [](const Stall& each) { return !each.refuses; });
    if (pauses.size() < 2) {
        return 1;
    }
    std::vector<double> lengths;
    std::ranges::transform(pauses, std::back_inserter(lengths), &Stall::lost_s);
    const auto period_s = period_of(pauses);
    // Catching up within the second hides part of a pause, so the longer ones are right.
    return std::max(weakened_share, 1 - (period_s ? quantile(lengths, 0.75) / *period_s
                                                  : mean(lengths) * static_cast<double>(lengths.size()) /
                                                        static_cast<double>(seconds)));
}

} // namespace kneepoint
