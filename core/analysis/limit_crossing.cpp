#include "core/analysis/limit_crossing.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace kneepoint {
namespace {

/// A stall misses the limit by more than this many standard errors. Chance misses stay in, or leaving them
/// out would flatter the server.
constexpr double stall_margin = 3;
/// A limit must hold at a higher load for this many seconds, so that one lucky second cannot excuse a miss.
constexpr int min_outgrowing_s = 3;
/// Only the worst few episodes can be the one stall, which bounds the work on a long run.
constexpr std::size_t max_stall_candidates = 8;
/// Below this share of an episode's peak, load has really fallen, and is not just uneven.
constexpr double fallen_share = 0.8;
/// Bursts of misses within this share of the crossing's load are typical of it, and may move it that far
/// down.
constexpr double near_share = 0.1;

/// Consecutive samples that each miss the limit.
struct RunOfMisses {
    std::size_t begin = 0;
    std::size_t end = 0;
    double excess = 0;
    double variance = 0;
    LoadLevel peak;
};

/// Returns the runs of misses. A miss that follows a fall in load is moved to the peak before it, whose
/// backlog is the cause.
std::vector<RunOfMisses> take_episodes(std::vector<LimitSample>& samples) {
    std::vector<RunOfMisses> episodes;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        LimitSample& sample = samples[i];
        if (sample.excess <= 0) {
            continue;
        }
        if (episodes.empty() || episodes.back().end != i) {
            episodes.push_back({.begin = i});
        }
        RunOfMisses& episode = episodes.back();
        episode.end = i + 1;
        episode.excess += sample.excess;
        episode.variance += sample.variance;
        episode.peak = std::ranges::max(episode.peak, sample.load, {}, &LoadLevel::level);
        if (sample.load.level < fallen_share * episode.peak.level) {
            sample.load = episode.peak;
        }
    }
    return episodes;
}

/// Whether the episode is no chance, and the limit was next met at a load well above its own.
bool is_outgrown(const RunOfMisses& episode, std::span<const LimitSample> samples, double pool) {
    if (episode.excess <= stall_margin * std::sqrt(episode.variance)) {
        return false;
    }
    int seconds = 0;
    double count = 0;
    double excess = 0;
    for (const LimitSample& sample : samples.subspan(episode.end)) {
        if (sample.load.level > (1 + near_share) * episode.peak.level) {
            count += sample.count;
            excess += sample.excess;
            if (++seconds >= min_outgrowing_s && count >= pool) {
                return excess <= 0;
            }
        }
    }
    return false;
}

/// Removes a cold start and one stall, if they were outgrown, and returns their times. Stalls that repeat are
/// how the server behaves.
std::vector<double> remove_outgrown(std::vector<LimitSample>& samples, double pool) {
    std::vector<RunOfMisses> episodes = take_episodes(samples);
    const auto outgrown = [&](const RunOfMisses& each) { return is_outgrown(each, samples, pool); };
    std::vector<RunOfMisses> removed;
    if (!episodes.empty() && episodes.front().begin == 0 && outgrown(episodes.front())) {
        removed.push_back(episodes.front());
        episodes.erase(episodes.begin());
    }
    std::ranges::stable_sort(episodes, std::greater(), &RunOfMisses::excess);
    episodes.resize(std::min(episodes.size(), max_stall_candidates));
    if (const auto stall = std::ranges::find_if(episodes, outgrown); stall != episodes.end()) {
        removed.push_back(*stall);
    }
    std::vector<double> times_s;
    for (const RunOfMisses& episode : removed) {
        times_s.push_back(samples[episode.begin].time_s);
        std::ranges::fill(std::span(samples).subspan(episode.begin, episode.end - episode.begin),
                          LimitSample());
    }
    std::erase_if(samples, [](const LimitSample& each) { return each.count == 0; });
    return times_s;
}

/// One sample for each level, by rising level.
std::vector<LimitSample> by_level(std::vector<LimitSample> samples) {
    // Levels that differ only by rounding are one.
    const auto level_of = [](const LimitSample& each) { return static_cast<float>(each.load.level); };
    std::ranges::stable_sort(samples, {}, level_of);
    std::vector<LimitSample> levels;
    for (const LimitSample& sample : samples) {
        if (levels.empty() || level_of(levels.back()) != level_of(sample)) {
            levels.push_back(sample);
            continue;
        }
        LimitSample& level = levels.back();
        level.count += sample.count;
        level.excess += sample.excess;
        level.load.rate = std::lerp(level.load.rate, sample.load.rate, sample.count / level.count);
    }
    return levels;
}

/// The mean excess of the episodes near `level` that ended by themselves, with no fall in load.
double typical_burst(std::vector<LimitSample> samples, double level) {
    double excess = 0;
    int bursts = 0;
    for (const RunOfMisses& episode : take_episodes(samples)) {
        const bool ended_by_itself =
            episode.end < samples.size() && samples[episode.end].load.level > episode.peak.level;
        if (ended_by_itself && std::abs(episode.peak.level - level) <= near_share * level) {
            excess += episode.excess;
            ++bursts;
        }
    }
    return excess / std::max(bursts, 1);
}

/// How many of `levels` are left once the top ones have given up room for one burst of misses. Near a queue's
/// limit, misses come in rare bursts, so most ramps pass the true crossing before they meet one.
std::size_t allow_for_burst(std::span<const LimitSample> levels, double burst) {
    const double lowest_level = (1 - near_share) * levels.back().load.level;
    std::size_t held = levels.size();
    while (held > 1 && levels[held - 2].load.level >= lowest_level && burst + levels[held - 1].excess > 0) {
        burst += levels[--held].excess;
    }
    return held;
}

/// The mean load of the last `pool` outcomes. Nothing where there are fewer.
std::optional<LoadLevel> top_load(std::span<const LimitSample> levels, double pool) {
    LoadLevel mean;
    double taken = 0;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
        const double count = std::min(level->count, pool - taken);
        taken += count;
        mean = {std::lerp(mean.level, level->load.level, count / taken),
                std::lerp(mean.rate, level->load.rate, count / taken)};
        if (taken >= pool) {
            return mean;
        }
    }
    return std::nullopt;
}

} // namespace

// With levels in rising order, the running sum of the excess falls while the limit is met and rises once it
// is missed. At its lowest point, every stretch of levels that ends there meets the limit, and every stretch
// that begins there misses it. This is where an isotonic regression of the misses on the load crosses the
// limit.
LimitCrossing find_crossing(std::vector<LimitSample> samples, double pool) {
    LimitCrossing crossing{.outgrown_s = remove_outgrown(samples, pool)};
    const std::vector<LimitSample> levels = by_level(samples);
    std::size_t held = 0;
    double sum = 0;
    double lowest = 0;
    for (std::size_t i = 0; i < levels.size(); ++i) {
        sum += levels[i].excess;
        // An excess of exactly 0 meets the limit, whatever the rounding of a share.
        if (sum <= lowest + 1e-9) {
            lowest = sum;
            held = i + 1;
        }
    }
    if (held < levels.size()) {
        crossing.missed = levels[held].load;
        crossing.missed_from_start = held == 0;
    }
    if (held > 0) {
        const double burst = typical_burst(std::move(samples), levels[held - 1].load.level);
        held = burst > 0 ? allow_for_burst(std::span(levels).first(held), burst) : held;
    }
    crossing.held = top_load(std::span(levels).first(held), pool);
    return crossing;
}

} // namespace kneepoint
