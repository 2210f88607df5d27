#include "core/analysis/episodes.h"

#include "core/analysis/partial_limit.h"
#include "core/analysis/slowdown.h"
#include "core/analysis/throttling.h"
#include "core/stats/descriptive.h"

#include <numeric>
#include <ranges>

namespace kneepoint {
namespace {

/// Loads and rates this close count as the same.
constexpr double same = 0.97;
/// With more of its requests timing out than this, a second's ok responses understate the server's work.
constexpr double max_abandoned_share = 0.02;
/// Past this share, the queue stays full of work that nobody waits for, to the end of the episode.
constexpr double taken_over_share = 0.25;

Seconds seconds_in(const RequestFlow& flow, Stretch stretch) {
    Seconds seconds;
    for (std::size_t i = stretch.begin; i < std::min(stretch.end, flow.ticks.size()); ++i) {
        if (!flow.ticks[i].excluded) {
            seconds.push_back(i);
        }
    }
    return seconds;
}

/// Runs of saturated seconds, joined across gaps that are short beside them.
std::vector<Episode> saturated_stretches(const RequestFlow& flow) {
    const auto longest_gap = static_cast<int>(sustained_windows * flow.window);
    std::vector<Episode> episodes;
    for (std::size_t begin = 0; begin < flow.ticks.size(); ++begin) {
        if (!flow.ticks[begin].saturated()) {
            continue;
        }
        std::size_t end = begin + 1;
        int score = 0;
        int best = 0;
        for (std::size_t i = begin; i < flow.ticks.size() && score >= 0 && best - score <= longest_gap; ++i) {
            score += flow.ticks[i].saturated() ? 1 : flow.ticks[i].healthy() ? -1 : 0;
            if (flow.ticks[i].saturated() && score >= best) {
                best = score;
                end = i + 1;
            }
        }
        episodes.push_back({{begin, end}});
        begin = end - 1;
    }
    return episodes;
}

/// The most VU/s, in the plan's mix, that any scenario was planned to bring. A burst of random arrivals above
/// it is no overload.
double planned_peak_of(const Plan& plan) {
    const std::vector<double> shares = shares_of(plan);
    const std::vector<LoadStream> streams = load_streams(plan);
    double shared = 1;
    for (const LoadStream& stream : streams) {
        shared -= stream.scenario ? shares[*stream.scenario] : 0;
    }
    double peak = 0;
    for (const LoadStream& stream : streams) {
        const double share = stream.scenario ? shares[*stream.scenario] : shared;
        peak = std::max(peak, stream.closed ? INFINITY : stream.profile.peak() / share);
    }
    return peak;
}

class EpisodeFinder {
public:
    EpisodeFinder(const RequestFlow& flow, const std::vector<Stall>& stalls, const Run& run)
        : flow_(flow), stalls_(stalls), run_(run), closed_(is_closed(run.plan)),
          uptime_(uptime_of(stalls, flow.ticks.size())), planned_peak_(planned_peak_of(run.plan)),
          stalled_(flow.ticks.size()), coped_from_(flow.ticks.size() + 1) {
        for (const Stall& stall : stalls) {
            std::fill_n(stalled_.begin() + static_cast<std::ptrdiff_t>(stall.with_edges().begin),
                        stall.with_edges().size(), true);
        }
        std::array<double, sustained_windows> highest{};
        for (std::size_t i = flow.ticks.size(); i-- > 0;) {
            highest[0] = std::max(highest[0], flow.ticks[i].healthy() ? flow_.served(flow.around(i)) : 0);
            std::ranges::sort(highest);
            coped_from_[i] = highest[0];
        }
    }

    std::vector<Episode> episodes() const {
        std::vector<Episode> episodes = saturated_stretches(flow_);
        for (Episode& episode : episodes) {
            measure(episode);
        }
        join_quota_windows(episodes);
        double highest_later = 0;
        for (Episode& episode : episodes | std::views::reverse) {
            for (Regime& regime : episode.regimes | std::views::reverse) {
                regime.outgrown =
                    regime.is_limit && !episode.floor &&
                    (regime.rate.high < (1 - min_change) * highest_later || is_outgrown(regime));
                highest_later =
                    std::max(highest_later,
                             regime.is_limit ? regime.rate.low : std::min(regime.rate.low, regime.demand));
            }
            episode.kind = kind_of(episode);
        }
        return episodes;
    }

private:
    /// The seconds in which the server had work from start to end, and none of it was thrown away.
    Seconds busy_seconds(const Episode& episode) const {
        // A slow flow's failures come in clusters, between which a limiter stays as empty.
        const std::size_t reach = flow_.window > 1 ? sustained_windows * flow_.window : 1;
        const auto refuses_in = [&](Stretch stretch) {
            return std::ranges::any_of(std::span(flow_.ticks)
                                           .first(std::min(stretch.end, flow_.ticks.size()))
                                           .subspan(stretch.begin),
                                       [](const Tick& each) { return each.refuses && each.failed > 0; });
        };
        Seconds busy;
        for (std::size_t i = episode.begin + 1; i < episode.end; ++i) {
            const Tick& tick = flow_.ticks[i];
            const Tick& previous = flow_.ticks[i - 1];
            const Stretch window = flow_.around(i);
            const double abandoned =
                flow_.sum(&Tick::abandoned, window) /
                    std::max(flow_.unit, flow_.sum(&Tick::done, window) + flow_.sum(&Tick::failed, window)) -
                2 * flow_.failure_share;
            if (abandoned > taken_over_share && !stalled_[i] &&
                busy.size() >= sustained_windows * flow_.window) {
                break;
            }
            const bool refuses_throughout =
                refuses_in(before(i, reach)) &&
                (i + 1 == flow_.ticks.size() || refuses_in({i + 1, i + 1 + reach}));
            // Requests that share a processor end together, in a last second that was more than full.
            const bool ends_in_rush = previous.queued && tick.done > previous.done && tick.done > tick.demand;
            const bool waits_throughout =
                tick.saturated() && previous.saturated() && (tick.queued || ends_in_rush);
            if ((waits_throughout || refuses_throughout) && !tick.excluded && !stalled_[i] &&
                abandoned <= max_abandoned_share) {
                busy.push_back(i);
            }
        }
        return busy;
    }

    bool begins_with_stall(const Episode& episode) const {
        return std::ranges::any_of(stalls_,
                                   [&](const Stall& each) { return each.with_edges().holds(episode.begin); });
    }

    /// Whether the episode began under more load than there had been, as it must if the load was its cause.
    bool load_rose(const Episode& episode) const {
        constexpr double clear_rise = 1.05;
        const Stretch onset{before(episode.begin, flow_.window).begin,
                            episode.begin + sustained_windows * flow_.window};
        return episode.begin < long_windows * flow_.window ||
               flow_.mean(&Tick::demand, onset) > clear_rise * flow_.mean(&Tick::demand, {1, episode.begin});
    }

    /// Whether the queue shrank for long under a load that the limit before could not have carried.
    bool drains_after_growth(const Regime& earlier, const Plateau& later) const {
        return earlier.is_limit && later.queues && later.seconds.size() >= long_windows * flow_.window &&
               later.rate.low > later.demand &&
               (1 - min_change) * quantile(amounts_in(flow_, &Tick::demand, later.seconds), 0.5) >
                   earlier.rate.high;
    }

    void measure(Episode& episode) const {
        episode.shortfall = shortfall_in(flow_, seconds_in(flow_, episode), 0,
                                         episode.begin > 0 ? flow_.ticks[episode.begin - 1].backlog : 0);
        const std::size_t length = sustained_windows * flow_.window;
        for (std::size_t end = std::max<std::size_t>(1, before(episode.begin, length).begin);
             end <= std::min(episode.end, episode.begin + length); ++end) {
            episode.best_rate = std::max(episode.best_rate, flow_.served(before(end, length)));
        }
        episode.carried =
            episode.begin >= length ? flow_.served(before(episode.begin, long_windows * flow_.window)) : 0;
        episode.follows_event = std::ranges::any_of(run_.plan.events, [&](const Event& event) {
            const double after_s = static_cast<double>(episode.begin) - std::floor(event.time_s);
            return after_s >= -1 && after_s <= static_cast<double>(length);
        });
        const auto partial = partial_queue_in(flow_, episode);
        if (const auto limit = partial || closed_ ? partial : partial_refusal_in(flow_, episode)) {
            episode.regimes = {{*limit}};
            episode.best_rate = episode.carried = limit->rate.value;
            return;
        }
        const Seconds busy = busy_seconds(episode);
        if (busy.empty()) {
            return;
        }
        PlateauContext context{uptime_, closed_, !begins_with_stall(episode), episode.carried};
        for (Seconds& seconds : split_into_regimes(flow_, busy, min_change)) {
            Plateau plateau = measure_plateau(flow_, seconds, context);
            // A quicker drain finishes what the overload had begun, so the two are measured together.
            if (!episode.regimes.empty() && episode.regimes.back().is_limit && plateau.queues &&
                !plateau.is_limit && plateau.demand < episode.regimes.back().rate.value &&
                plateau.rate.value > episode.regimes.back().rate.value) {
                seconds.assign(std::ranges::lower_bound(busy, episode.regimes.back().seconds.front()),
                               std::ranges::upper_bound(busy, seconds.back()));
                plateau = measure_plateau(flow_, seconds, context);
                plateau.is_limit = true;
                episode.regimes.pop_back();
            }
            plateau.is_limit =
                (plateau.is_limit && plateau.rate.value > down_share * plateau.demand &&
                 plateau.rate.value < planned_peak_) ||
                (!episode.regimes.empty() && drains_after_growth(episode.regimes.back(), plateau));
            episode.regimes.push_back({plateau});
            context.owns_backlog = false;
        }
        episode.floor = find_floor(flow_, episode, busy, uptime_, load_rose(episode), closed_);
    }

    /// A limiter with a quota refuses everything until its window ends, so its rate is that of whole windows.
    void join_quota_windows(std::vector<Episode>& episodes) const {
        std::vector<Stall> refusals;
        std::ranges::copy_if(stalls_, std::back_inserter(refusals), &Stall::refuses);
        // Two outages may lie any time apart, but throttling shows that a rate limit was the cause.
        const bool is_one_window =
            refusals.size() == 2 && std::ranges::all_of(refusals, [&](const Stall& each) {
                return was_throttled(flow_, before(each.end, 1));
            });
        const auto period = is_one_window ? std::optional<double>(refusals.back().end - refusals.front().end)
                                          : period_of(refusals);
        if (!period) {
            return;
        }
        Episode joined{{refusals.front().begin, refusals.back().end}};
        // Each window is counted from the last second that was wholly refused.
        const Seconds windows = seconds_in(flow_, {refusals.front().end - 1, refusals.back().end - 1});
        joined.regimes = {{measure_plateau(
            flow_, windows, {.closed = closed_, .period = static_cast<std::size_t>(*period)})}};
        if (joined.regimes.front().is_limit) {
            joined.shortfall = shortfall_in(flow_, windows, 0);
            joined.end = flow_.ticks.size() - joined.end <= static_cast<std::size_t>(*period)
                             ? flow_.ticks.size()
                             : joined.end;
            std::erase_if(episodes, [&](const Episode& each) { return each.overlaps(joined); });
            episodes.insert(std::ranges::upper_bound(episodes, joined.begin, {}, &Episode::begin), joined);
        }
    }

    /// Whether the server was later healthy under more load, for longer than a saved-up allowance could
    /// explain.
    bool is_outgrown(const Regime& regime) const {
        const auto measured_s = static_cast<double>(regime.seconds.size());
        const double limit = std::max(regime.rate.value / same, regime.rate.high) / uptime_;
        // Between its pauses, or early in a quota's window, a server is quicker than it can be for good.
        const double period_s =
            period_of(stalls_).value_or(regime.throttled && stalls_.size() == 2 ? measured_s : 0);
        double done = 0;
        double demand = 0;
        std::size_t healthy = 0;
        double length_s = 0;
        const std::size_t load_end =
            std::min(flow_.ticks.size(), static_cast<std::size_t>(run_.profile.duration_s()));
        for (std::size_t i = regime.seconds.back() + 1; i < load_end; ++i) {
            done += flow_.ticks[i].done;
            demand += flow_.ticks[i].demand;
            ++length_s;
            const double chance =
                flow_.unit + std::sqrt(regime.variance * length_s * (1 + length_s / measured_s));
            healthy = flow_.ticks[i].healthy() ? healthy + 1 : 0;
            const auto coped_with = [&](double rate, std::size_t windows) {
                return healthy >= windows * flow_.window &&
                       flow_.served(before(i + 1, windows * flow_.window)) > rate;
            };
            // A server that queues has nothing to save up, so there a long healthy stretch is enough.
            if (length_s > period_s &&
                ((regime.queues &&
                  coped_with(regime.rate.value / uptime_ / (1 - min_change), long_windows)) ||
                 (coped_with(limit, sustained_windows) &&
                  std::min(done, demand) > limit * (length_s + min_change) + beyond_chance * chance))) {
                return true;
            }
        }
        return false;
    }

    Episode::Kind kind_of(const Episode& episode) const {
        double limit = 0;
        for (const Regime& regime : episode.regimes) {
            limit = regime.is_limit && !regime.outgrown ? regime.rate.value / uptime_ : limit;
        }
        double peak_demand = 0;
        bool served_late = false;
        for (std::size_t i = episode.begin; i < episode.end; ++i) {
            peak_demand = std::max(peak_demand, flow_.mean(&Tick::demand, flow_.around(i)));
            served_late = served_late || (flow_.ticks[i].done > 0 && flow_.ticks[i].wait_s > flow_.latency_s);
        }
        // A server that a stall or an event left weaker than before has not shown its capacity.
        const bool stalled = begins_with_stall(episode);
        const bool is_weakened =
            episode.floor || limit < same * std::max(episode.carried, same * episode.best_rate);
        if (limit > 0 && !episode.floor && !((stalled || episode.follows_event) && is_weakened)) {
            return Episode::Kind::Overload;
        }
        const bool ended = episode.end < flow_.ticks.size() && flow_.ticks[episode.end].done > 0;
        const double made_up =
            flow_.sum(&Tick::done, episode) - flow_.sum(&Tick::demand, episode) + episode.shortfall;
        const bool got_over_stall = stalled && !episode.floor && limit == 0 &&
                                    (made_up > episode.shortfall / 2 || (ended && episode.regimes.empty()));
        const bool outgrew_it =
            ended && limit == 0 && std::ranges::any_of(episode.regimes, &Regime::outgrown);
        if (episode.follows_event || got_over_stall || outgrew_it ||
            coped_from_[episode.end] >= same * peak_demand) {
            return Episode::Kind::Incident;
        }
        const bool times_out =
            served_late && load_rose(episode) && flow_.sum(&Tick::abandoned, episode) > episode.shortfall / 2;
        // Pauses that recur are a part of the server, and so is a collapse that one of them sets off.
        return (!stalled || uptime_ < 1) && episode.shortfall > 0 && episode.best_rate > 0 &&
                       (episode.floor || times_out)
                   ? Episode::Kind::Collapse
                   : Episode::Kind::Trouble;
    }

    const RequestFlow& flow_;
    const std::vector<Stall>& stalls_;
    const Run& run_;
    bool closed_;
    double uptime_;
    double planned_peak_;
    std::vector<bool> stalled_;
    /// For each second, the load that healthy seconds from there on were seen to carry.
    std::vector<double> coped_from_;
};

} // namespace

std::vector<Episode> find_episodes(const RequestFlow& flow, const std::vector<Stall>& stalls,
                                   const Run& run) {
    return EpisodeFinder(flow, stalls, run).episodes();
}

} // namespace kneepoint
