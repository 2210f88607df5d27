#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace kneepoint {

/// A difference of this many standard deviations is not chance: noise reaches it once in 700 tries.
constexpr double beyond_chance = 3;

/// Seconds from `begin` up to, not including, `end`.
struct Stretch {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
    bool holds(std::size_t second) const { return begin <= second && second < end; }
    bool overlaps(const Stretch& other) const { return begin < other.end && other.begin < end; }
};

/// One second of a flow. Amounts are in the flow's unit: requests for a step, and otherwise VUs.
struct Tick {
    /// What a server that kept up would have completed ok.
    float demand = 0;
    float done = 0;
    float failed = 0;
    /// The failed requests that timed out, here or at a proxy. The server may still work on them.
    float abandoned = 0;
    /// The failed requests that a rate limit refused: see `is_throttling`.
    float throttled = 0;
    /// In flight at the end of the second, beyond what light load explains.
    float backlog = 0;
    /// What the median ok request, and the slowest, took beyond its light latency.
    float wait_s = 0;
    float longest_wait_s = 0;

    /// Latency or backlog is well above that of light load.
    bool waits = false;
    /// So many wait at the end of the second that no worker can be idle.
    bool queued = false;
    /// More failed than light load explains.
    bool refuses = false;
    /// The second says nothing about the server, because it is in the warm-up or the generator was a limit.
    bool excluded = false;

    bool saturated() const { return !excluded && (waits || refuses); }
    bool healthy() const { return !excluded && !waits && !refuses; }
};

/// Requests second by second: of one step, of the steps that share a bottleneck, or of whole VUs.
struct RequestFlow {
    std::vector<Tick> ticks;
    /// The mean latency under light load.
    double latency_s = 0;
    /// The squared coefficient of variation of that latency: 0 for fixed work, and about 1 for random work.
    double dispersion = 0;
    /// The share that fails whatever the load.
    double failure_share = 0;
    /// The size of one request in the flow's unit.
    double unit = 1;
    /// The seconds that are pooled, so that a slow flow has enough requests to judge.
    std::size_t window = 1;

    double sum(float Tick::*amount, Stretch stretch) const {
        double total = 0;
        for (std::size_t i = stretch.begin; i < std::min(stretch.end, ticks.size()); ++i) {
            total += ticks[i].*amount;
        }
        return total;
    }
    /// Zero for an empty stretch.
    double mean(float Tick::*amount, Stretch stretch) const {
        stretch.end = std::min(stretch.end, ticks.size());
        return stretch.begin < stretch.end ? sum(amount, stretch) / static_cast<double>(stretch.size()) : 0;
    }
    /// The mean throughput, capped by the demand so that catching up does not count.
    double served(Stretch stretch) const {
        return std::min(mean(&Tick::done, stretch), mean(&Tick::demand, stretch));
    }
    /// The window whose middle is this second.
    Stretch around(std::size_t second) const {
        return {second - std::min(second, window / 2), second + window / 2 + 1};
    }
};

/// The `length` seconds before `end`, or as many as there are.
inline Stretch before(std::size_t end, std::size_t length) {
    return {end - std::min(end, length), end};
}

} // namespace kneepoint
