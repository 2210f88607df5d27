#include "core/analysis/episodes.h"

#include "core/analysis/plateau.h"
#include "core/stats/descriptive.h"

#include <algorithm>

namespace kneepoint {
namespace {

using Bins = std::span<const Bin>;

/// Runs of strained bins, joined across gaps that are short beside them.
std::vector<Episode> strained_stretches(Bins bins) {
    constexpr int longest_gap = 3;
    std::vector<Episode> episodes;
    for (std::size_t begin = 0; begin < bins.size(); ++begin) {
        if (!bins[begin].strained()) {
            continue;
        }
        std::size_t end = begin + 1;
        int score = 0;
        int best = 0;
        for (std::size_t i = begin; i < bins.size() && score >= 0 && best - score <= longest_gap; ++i) {
            score += bins[i].strained() ? 1 : bins[i].calm() ? -1 : 0;
            if (bins[i].strained() && score >= best) {
                best = score;
                end = i + 1;
            }
        }
        episodes.push_back({.begin = begin, .end = end});
        begin = end - 1;
    }
    return episodes;
}

/// For each index, the rate that the calm bins from there on were seen to sustain: their third highest.
std::vector<double> calm_rate_from(Bins bins) {
    std::vector<double> rates(bins.size() + 1, 0);
    std::array<double, 3> highest{};
    for (std::size_t i = bins.size(); i-- > 0;) {
        if (bins[i].calm()) {
            highest[0] = std::max(highest[0], std::min(bins[i].load, bins[i].served + bins[i].failed));
            std::ranges::sort(highest);
        }
        rates[i] = highest[0];
    }
    return rates;
}

struct Shortfall {
    double vus = 0;
    double expected = 0;
    double seconds = 0;
};

/// The stretch over which the server fell furthest behind.
Shortfall worst_shortfall(Bins bins) {
    Shortfall worst;
    Shortfall running;
    for (const Bin& bin : bins) {
        if (bin.tainted) {
            continue;
        }
        running = {running.vus + bin.expected - bin.served, running.expected + bin.expected,
                   running.seconds + 1};
        if (running.vus <= 0) {
            running = {};
        } else if (running.vus > worst.vus) {
            worst = running;
        }
    }
    return worst;
}

/// `served_variance` is the server's own noise in one second.
bool is_beyond_chance(const Shortfall& shortfall, const Baseline& baseline, double served_variance) {
    const double in_flight = shortfall.expected / std::max(1.0, shortfall.seconds) * baseline.mean_ms / 1000;
    const double failures = baseline.failure_share * shortfall.expected;
    return shortfall.vus > 0.005 * shortfall.expected + 3 * std::sqrt(shortfall.seconds * served_variance +
                                                                      2 * in_flight + failures + 1);
}

/// Once waiting passes the timeout, the server works for clients that have left, and ok answers dry up.
Bins before_timeouts_take_over(Bins bins, double timeout_s) {
    std::size_t onset = bins.size();
    double sum = 0;
    double peak = 0;
    // Bins planned after the last timeout are no evidence against: they may not have had the time.
    const auto last = std::find_if(bins.rbegin(), bins.rend(),
                                   [](const Bin& bin) { return bin.timeouts > 0.25 * bin.judged; });
    for (auto i = static_cast<std::size_t>(bins.rend() - last); i-- > 0;) {
        sum += bins[i].timeouts - 0.25 * bins[i].judged;
        if (sum > peak) {
            peak = sum;
            onset = i;
        }
    }
    return bins.first(std::min(bins.size(), onset + static_cast<std::size_t>(std::max(0.0, timeout_s - 1))));
}

std::vector<Bin> without_stalls(std::vector<Bin> bins) {
    if (!bins.empty()) {
        std::erase_if(bins, [is_outlier = OutlierTest(served_in(bins))](const Bin& bin) {
            return is_outlier(bin.served);
        });
    }
    return bins;
}

/// The bins in which the server had work throughout: overloaded, or with a queue on both sides.
std::vector<Bin> plateau_of(Bins bins) {
    std::vector<Bin> plateau;
    std::ranges::copy_if(bins, std::back_inserter(plateau), &Bin::strained);
    for (int round = 0; round < 3 && !plateau.empty(); ++round) {
        const double level = median(served_in(plateau));
        plateau.clear();
        bool overloaded_yet = false;
        for (std::size_t i = 0; i < bins.size(); ++i) {
            const bool overloaded = bins[i].load >= level;
            const bool draining = overloaded_yet && bins[i].slow && i + 1 < bins.size() && bins[i + 1].slow;
            // The load may have come or gone within an edge bin.
            const bool whole = overloaded_yet && (i + 1 == bins.size() || bins[i + 1].load >= level);
            if (!bins[i].tainted && (draining || (overloaded && (whole || bins.size() < 4)))) {
                plateau.push_back(bins[i]);
            }
            overloaded_yet = overloaded_yet || overloaded;
        }
    }
    return without_stalls(std::move(plateau));
}

struct Trend {
    /// From the first third of the bins to the last.
    double served_change = 0;
    double load_change = 0;
    double standard_error = 0;
};

Trend trend_of(Bins bins) {
    const std::size_t third = std::max<std::size_t>(1, bins.size() / 3);
    const std::vector<double> served = served_in(bins);
    // Differences between neighbours give the noise without the trend.
    double squares = 0;
    Trend trend;
    for (std::size_t i = 1; i < served.size(); ++i) {
        squares += std::pow(served[i] - served[i - 1], 2) / 2;
    }
    for (std::size_t i = 0; i < third; ++i) {
        trend.served_change += (bins.last(third)[i].served - bins[i].served) / static_cast<double>(third);
        trend.load_change += (bins.last(third)[i].load - bins[i].load) / static_cast<double>(third);
    }
    trend.standard_error =
        std::sqrt(2 * (squares / static_cast<double>(served.size() - 1) + 0.25) / static_cast<double>(third));
    return trend;
}

/// A server that rejects random bursts loses VUs well below its capacity, with throughput still rising.
bool is_firm(std::vector<Bin> plateau, double level, double onset_load) {
    std::ranges::stable_sort(plateau, {}, &Bin::load);
    const Trend trend = trend_of(plateau);
    if (trend.served_change > 0.5 * trend.load_change + trend.standard_error &&
        trend.load_change > 0.1 * level) {
        return false;
    }
    const bool queued = 2 * std::ranges::count_if(plateau, &Bin::slow) > std::ssize(plateau);
    const bool steady =
        std::sqrt(variance(served_in(plateau))) <= 0.25 * std::sqrt(level) + 0.005 * level + 0.5;
    return queued || (steady && onset_load >= 0.95 * level) || plateau.back().load >= 1.2 * level;
}

/// Whether throughput broke off, and then rose to all the load that the episode had.
bool stalled_and_caught_up(Bins bins, double peak_load, double calm_rate) {
    const auto dip = std::ranges::find_if(
        bins, [&](const Bin& bin) { return bin.served < 0.6 * std::min(bin.expected, calm_rate); });
    return std::any_of(dip, bins.end(), [&](const Bin& bin) { return bin.served >= 0.97 * peak_load; });
}

/// Whether a server with a queue now serves clearly less than it long did at ease. A limiter's burst has no
/// queue.
bool serves_less_than_at_ease(Bins before, Bins plateau, double rate) {
    return 2 * std::ranges::count_if(plateau, &Bin::slow) > std::ssize(plateau) &&
           std::ranges::count_if(before, [&](const Bin& bin) {
               return bin.calm() && std::min(bin.load, bin.served) > 1.03 * rate;
           }) >= 6;
}

void classify(Episode& episode, const Evidence& evidence, const std::vector<double>& calm_rates,
              double timeout_s) {
    const Bins all = evidence.bins;
    const Bins bins = all.subspan(episode.begin, episode.end - episode.begin);
    const double peak_load = std::ranges::max(bins, {}, &Bin::load).load;
    const double calm_rate = calm_rates.front() * (1 - evidence.baseline.failure_share);
    const Shortfall shortfall = worst_shortfall(bins);
    const bool fell_behind = is_beyond_chance(shortfall, evidence.baseline, 0);
    episode.shortfall = fell_behind ? shortfall.vus : 0;

    const Bins with_next = all.subspan(episode.begin, std::min(all.size(), episode.end + 1) - episode.begin);
    if (calm_rates[episode.end] >= 0.97 * peak_load ||
        stalled_and_caught_up(with_next, peak_load, calm_rate)) {
        episode.kind = Episode::Kind::Incident;
        return;
    }
    if (!fell_behind) {
        return;
    }
    episode.plateau = plateau_of(before_timeouts_take_over(bins, timeout_s));
    const std::vector<double> served = served_in(episode.plateau);
    const bool lasting = bins.size() >= 3 && shortfall.vus > 0.1 * shortfall.expected;
    if (served.size() < 2) {
        if (lasting &&
            std::ranges::any_of(bins, [](const Bin& bin) { return bin.served < 0.5 * bin.expected; })) {
            episode.kind = Episode::Kind::Collapse;
        }
        return;
    }
    const double level = mean(served);
    const double error = std::sqrt(variance(served) / static_cast<double>(served.size()));
    const Trend trend = trend_of(episode.plateau);
    const bool sinks = served.size() >= 6 && -trend.served_change > 0.15 * level + 3 * trend.standard_error;
    if (level < 0.5 || sinks || level + error < 0.8 * calm_rate ||
        serves_less_than_at_ease(all.first(episode.begin), episode.plateau, level + error)) {
        episode.kind = lasting ? Episode::Kind::Collapse : Episode::Kind::Trouble;
    } else if (is_beyond_chance(worst_shortfall(episode.plateau), evidence.baseline, variance(served)) &&
               is_firm(episode.plateau, level, bins[std::min<std::size_t>(1, bins.size() - 1)].load)) {
        episode.kind = Episode::Kind::Plateau;
    }
}

/// A server that serves less than it did before an event was broken by the event, not by the load.
void blame_events(Episode& episode, Bins bins, const std::vector<Event>& events) {
    const auto begin_s = static_cast<double>(episode.begin);
    episode.follows_event = std::ranges::any_of(events, [&](const Event& event) {
        return begin_s + 1 >= std::floor(event.time_s) && begin_s <= event.time_s + 3;
    });
    const bool serves_less =
        episode.kind == Episode::Kind::Plateau &&
        mean(served_in(episode.plateau)) < 0.95 * calm_rate_from(bins.first(episode.begin)).front();
    if (episode.follows_event && (episode.kind != Episode::Kind::Plateau || serves_less)) {
        episode.kind = Episode::Kind::Incident;
    }
}

/// Whether the server had already carried this load for a long while, so that something else gave way.
bool had_long_coped(Bins bins, const Episode& episode) {
    const double load =
        std::ranges::max(bins.subspan(episode.begin, std::min<std::size_t>(3, episode.end - episode.begin)),
                         {}, &Bin::load)
            .load;
    return std::ranges::count_if(bins.first(episode.begin), [&](const Bin& bin) {
               return bin.calm() && bin.load >= (1 - 1e-9) * load;
           }) >= 5;
}

} // namespace

std::vector<double> served_in(std::span<const Bin> bins) {
    std::vector<double> served;
    std::ranges::transform(bins, std::back_inserter(served), &Bin::served);
    return served;
}

std::vector<Episode> find_episodes(const Evidence& evidence, const Plan& plan) {
    std::vector<Episode> episodes = strained_stretches(evidence.bins);
    const std::vector<double> calm_rates = calm_rate_from(evidence.bins);
    for (Episode& episode : episodes) {
        classify(episode, evidence, calm_rates, plan.timeout_s);
        if (episode.kind == Episode::Kind::Collapse && had_long_coped(evidence.bins, episode)) {
            episode.kind = Episode::Kind::Trouble;
        }
        blame_events(episode, evidence.bins, plan.events);
    }
    return episodes;
}

} // namespace kneepoint
