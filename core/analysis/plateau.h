#pragma once

#include "core/analysis/flow.h"
#include "core/stats/estimate.h"

#include <span>

namespace kneepoint {

using Seconds = std::vector<std::size_t>;

/// What a server completed while it was fully busy, which is its capacity at that time.
struct Plateau {
    /// The plateau's seconds, in order, but not always consecutive.
    Seconds seconds;
    Estimate rate;
    /// The mean demand.
    double demand = 0;
    /// What one second adds to the variance of a long sum.
    double variance = 0;
    /// Whether requests waited in most of the seconds.
    bool queues = false;
    /// Whether throughput is steadier than chance would leave it, as behind a rate limit.
    bool steady = false;
    /// Most of the failed requests were throttled.
    bool throttled = false;
    /// The load was more than the rate, and throughput did not follow it.
    bool is_limit = false;
    /// Only some requests meet the limit, so `rate` is the load at which they do, and not the throughput.
    bool is_partial = false;
};

struct PlateauContext {
    /// The share of the time in which the server works, where pauses recur.
    double uptime = 1;
    /// The load is set by concurrent users, who slow down with the server.
    bool closed = false;
    /// The backlog at the start grew at this same capacity.
    bool owns_backlog = false;
    /// The load that the server had carried for a while before.
    double carried = 0;
    /// The seconds to pool, where throughput has a rhythm of its own. Otherwise 0.
    std::size_t period = 0;
};

/// `busy` must not be empty.
Plateau measure_plateau(const RequestFlow& flow, const Seconds& busy, const PlateauContext& context);

/// Cuts busy seconds where their throughput changes by more than chance, and by the share `min_change`.
std::vector<Seconds> split_into_regimes(const RequestFlow& flow, const Seconds& busy, double smallest_step);

/// The most by which throughput fell behind the demand, if that is beyond chance. Otherwise 0.
double shortfall_in(const RequestFlow& flow, const Seconds& seconds, double variance, double start = 0,
                    double uptime = 1);

/// The means of whole blocks of this length.
std::vector<double> block_means(std::span<const double> values, std::size_t length);
std::vector<double> amounts_in(const RequestFlow& flow, float Tick::*amount,
                               std::span<const std::size_t> seconds);

} // namespace kneepoint
