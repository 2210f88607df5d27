#include "core/analysis/slowdown.h"

#include "core/stats/change_points.h"
#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <numeric>

namespace kneepoint {
namespace {

/// The backlog counts as full from this share of its peak.
constexpr double nearly_full = 0.7;

/// The most that was served around the episode's start, of the stretches that beat `floor_rate` by more than
/// luck.
double clearly_higher_rate(const RequestFlow& flow, const Episode& episode, const Seconds& full,
                           double floor_rate, bool closed) {
    // The server's own scatter is known from a long plateau. A short one may be steady by luck.
    const std::vector<double> done = block_means(amounts_in(flow, &Tick::done, full), flow.window);
    const double variance =
        std::max(done.size() >= 2 * long_windows ? 0 : flow.dispersion * flow.unit * floor_rate,
                 noise_variance(done) * static_cast<double>(flow.window));
    // The standard errors by which a stretch must beat the floor. A server that served all of its load cannot
    // have been very lucky, least of all one that never had a queue, since luck cannot be saved up. Any other
    // stretch is the best of several, and so is any with users, who send more while the server is lucky.
    constexpr double by_healthy = 1.5;
    constexpr double by_kept_up = 2.25;
    constexpr double by_any = 3.5;
    double highest = 0;
    const auto consider = [&](double rate, std::size_t seconds, double standard_errors) {
        const auto length_s = static_cast<double>(std::max<std::size_t>(1, seconds));
        const double chance = std::sqrt(variance / static_cast<double>(full.size()) + variance / length_s +
                                        std::pow(flow.unit / length_s, 2));
        highest = rate - floor_rate > standard_errors * chance ? std::max(highest, rate) : highest;
    };
    for (std::size_t end = episode.begin; end <= episode.begin + sustained_windows * flow.window;
         end += flow.window) {
        for (const std::size_t windows :
             {std::size_t{1}, sustained_windows, 2 * sustained_windows, long_windows}) {
            constexpr double all = 0.9;
            const Stretch stretch = before(end, windows * flow.window);
            const bool kept_up = !closed && windows > 1 &&
                                 flow.mean(&Tick::done, stretch) >= all * flow.mean(&Tick::demand, stretch);
            consider(flow.served(stretch), stretch.size(),
                     !kept_up               ? by_any
                     : end == episode.begin ? by_healthy
                                            : by_kept_up);
        }
    }
    if (const Regime& first = episode.regimes.front(); first.is_limit) {
        consider(first.rate.value, first.seconds.size(), by_any);
    }
    return highest;
}

/// Whether throughput fell in one step, and not bit by bit as the backlog grew.
bool stepped_down(const RequestFlow& flow, std::span<const std::size_t> seconds, double high,
                  const Episode::Floor& floor) {
    // Square roots give counts of any size the same noise.
    std::vector<double> roots;
    std::vector<double> backlogs;
    for (const std::size_t i : seconds) {
        roots.push_back(std::sqrt(flow.ticks[i].done));
        backlogs.push_back(flow.unit + std::midpoint(flow.ticks[i - 1].backlog, flow.ticks[i].backlog));
    }
    double off_slowdown = 0;
    for (std::size_t i = 0; i < roots.size(); ++i) {
        off_slowdown += std::pow(
            roots[i] - std::sqrt(high / (1 + (high / floor.rate - 1) * backlogs[i] / floor.backlog)), 2);
    }
    // Any other steady decline will do as well, such as that of requests that share a processor.
    std::ranges::transform(backlogs, backlogs.begin(), [](double backlog) { return std::log(backlog); });
    if (roots.size() > 3 && variance(backlogs) > 0) {
        const Line line = fit_line(backlogs, roots);
        if (line.slope < -beyond_chance * line.slope_error()) {
            off_slowdown = std::min(off_slowdown, line.scatter * line.scatter * (line.count - 2));
        }
    }
    return 2 * squares_about_step_down(roots) < off_slowdown;
}

} // namespace

bool had_head_start(const RequestFlow& flow, Stretch episode) {
    // A ramp from zero has a mean of half its top.
    constexpr double steady = 0.75;
    return episode.begin < sustained_windows * flow.window ||
           (episode.begin < long_windows * flow.window &&
            flow.mean(&Tick::demand, {0, episode.begin}) >
                steady * flow.mean(&Tick::demand, flow.around(episode.begin)));
}

std::optional<Episode::Floor> find_floor(const RequestFlow& flow, const Episode& episode, const Seconds& busy,
                                         double uptime, bool load_rose, bool closed) {
    const double peak = std::ranges::max(amounts_in(flow, &Tick::backlog, busy));
    Seconds full;
    std::ranges::copy_if(busy, std::back_inserter(full),
                         [&](std::size_t i) { return flow.ticks[i].backlog >= nearly_full * peak; });
    const double low = mean(amounts_in(flow, &Tick::done, full));
    const double high = clearly_higher_rate(flow, episode, full, low, closed);
    const Regime& first = episode.regimes.front();
    // What a quicker drain made up for was not lost, only finished later.
    const bool made_up = mean(amounts_in(flow, &Tick::done, busy)) > (1 - min_change / 4) * high;
    const bool was_head_start = had_head_start(flow, episode) && 2 * low > high;
    if (!first.queues || made_up || was_head_start || low >= (1 - min_change / 2) * high ||
        low >= (1 - min_change) * std::max(high, episode.best_rate)) {
        return std::nullopt;
    }
    const Episode::Floor floor{std::max(low, down_share * high),
                               std::max(flow.unit, mean(amounts_in(flow, &Tick::backlog, full)))};
    if (low < down_share * high) {
        return first.rate.value > floor.rate ? std::optional(floor) : std::nullopt;
    }
    // A queue that filled at once hides how throughput fell. Then a metered rate, or a steady load, speaks
    // against a collapse.
    const bool fell_at_once = first.rate.value / uptime * (1 - min_change) < low;
    const auto growing = std::span(busy.begin(), std::ranges::upper_bound(busy, full.back()));
    return stepped_down(flow, growing, high, floor) || (fell_at_once && (first.steady || !load_rose))
               ? std::nullopt
               : std::optional(floor);
}

} // namespace kneepoint
