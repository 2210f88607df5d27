#include "core/analysis/incidents.h"

#include "core/analysis/throttling.h"

namespace kneepoint {

namespace {

/// A slow start under far more load than was served afterwards says nothing of warming up.
bool began_with_spike(const Observation& seen, const Episode& episode) {
    const auto highest = [&](std::size_t from, std::size_t to) {
        double most = 0;
        for (std::size_t i = from; i < std::min(to, seen.load.size()); ++i) {
            most = std::max(most, seen.load[i]);
        }
        return most;
    };
    const double later = highest(std::min(episode.end, seen.load.size()) - 1, seen.load.size());
    return highest(0, episode.end) > 1.5 * later + beyond_chance * std::sqrt(later);
}

} // namespace

void note_incidents(const Observation& seen, const Bottleneck& bottleneck, Verdict& verdict) {
    const RequestFlow& flow = bottleneck.flow;
    const auto first_request = static_cast<std::size_t>(
        std::ranges::find_if(flow.ticks, [](const Tick& tick) { return tick.done + tick.failed > 0; }) -
        flow.ticks.begin());
    for (const Episode& episode : bottleneck.episodes) {
        const bool is_incident = episode.kind == Episode::Kind::Incident;
        if (is_incident && episode.follows_event) {
            continue;
        }
        const std::size_t stalls = verdict.stalls.size();
        std::ranges::copy_if(bottleneck.stalls, std::back_inserter(verdict.stalls), [&](const Stall& each) {
            return episode.overlaps(each) &&
                   !(each.refuses && (episode.is_overload() || was_throttled(flow, each)));
        });
        const bool stalled = verdict.stalls.size() > stalls;
        std::optional<double> until_s = is_incident ? std::optional<double>(episode.end) : std::nullopt;
        for (const Regime& regime : episode.regimes) {
            if (regime.outgrown && regime.seconds.size() >= 3 * flow.window &&
                (regime.queues || regime.steady)) {
                until_s = regime.seconds.back() + 1;
                verdict.earlier = {regime.rate.value, *until_s, true};
            }
        }
        if (until_s && !stalled && episode.begin <= first_request + flow.window &&
            episode.size() > 2 * flow.window) {
            // Only what is served afterwards shows that the trouble has passed.
            if (flow.sum(&Tick::done, Stretch{static_cast<std::size_t>(*until_s), flow.ticks.size()}) > 0) {
                (began_with_spike(seen, episode) ? verdict.spike_until_s : verdict.cold_until_s) = until_s;
            }
        } else if (is_incident && !stalled && !verdict.earlier && !verdict.stumbled_at_s &&
                   2 * episode.shortfall > episode.best_rate * static_cast<double>(flow.window)) {
            verdict.stumbled_at_s = episode.begin;
        }
    }
    verdict.stall_period_s = period_of(verdict.stalls);
    if (verdict.stall_period_s) {
        verdict.stumbled_at_s.reset();
    }
}

std::optional<EarlierRate> higher_before(const Bottleneck& bottleneck, double rate) {
    const Episode& episode = *bottleneck.main_episode();
    EarlierRate earlier{episode.best_rate, static_cast<double>(episode.begin)};
    for (const Regime& regime : episode.regimes) {
        if (regime.is_limit && same_rate_share * regime.rate.value > rate) {
            earlier = {regime.rate.value, static_cast<double>(regime.seconds.back() + 1)};
        }
    }
    const double chance = std::sqrt(bottleneck.flow.dispersion * bottleneck.flow.unit * rate);
    return same_rate_share * earlier.rate > rate + chance ? std::optional(earlier) : std::nullopt;
}

std::optional<double> down_from_s(const Observation& seen) {
    // One or two failures in a row can be chance.
    constexpr double min_failures = 3;
    const std::vector<Tick>& ticks = seen.vus.ticks;
    const auto last_served =
        static_cast<std::size_t>(ticks.rend() - std::find_if(ticks.rbegin(), ticks.rend(),
                                                             [](const Tick& tick) { return tick.done > 0; }));
    const bool lasted = last_served > 0 && last_served + 2 <= seen.load.size();
    const Stretch since{last_served, ticks.size()};
    return lasted && !ticks[last_served].excluded && seen.vus.sum(&Tick::failed, since) >= min_failures
               ? std::optional<double>(last_served)
               : std::nullopt;
}

} // namespace kneepoint
