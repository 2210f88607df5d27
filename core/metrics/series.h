#pragma once

#include "core/metrics/interval.h"

namespace kneepoint {

struct LatencyFigures {
    double min = 0;
    double mean = 0;
    double p50 = 0;
    double p90 = 0;
    double p95 = 0;
    double p99 = 0;
    double p999 = 0;
    double max = 0;

    bool operator==(const LatencyFigures&) const = default;
};

/// The figures' keys in JSON.
constexpr std::array<std::pair<const char*, double LatencyFigures::*>, 8> latency_figure_keys{
    {{"min", &LatencyFigures::min},
     {"mean", &LatencyFigures::mean},
     {"p50", &LatencyFigures::p50},
     {"p90", &LatencyFigures::p90},
     {"p95", &LatencyFigures::p95},
     {"p99", &LatencyFigures::p99},
     {"p999", &LatencyFigures::p999},
     {"max", &LatencyFigures::max}}};

/// In milliseconds. Nothing for an empty histogram.
std::optional<LatencyFigures> figures_of(const Histogram& histogram);

/// failed / (ok + failed), leaving out the VUs that Stop cut short. Nothing if no VU ended.
std::optional<double> error_rate(std::int64_t ok, const CauseCounts& failures);

/// How the generator did in one second.
struct Health {
    float lateness_p50_ms = 0;
    float lateness_p90_ms = 0;
    float lateness_p99_ms = 0;
    /// The largest share of the second that a worker spent on a core or waiting for one.
    float busiest = 0;
    /// The peak number of open connections.
    std::int32_t connections = 0;
    std::int32_t new_connections = 0;
    /// By worker.
    std::vector<std::uint8_t> cpu_percent;
    /// The largest share of the second for which a worker was stalled.
    float stalled = 0;
    /// Requests whose latency may be inflated by the checks on other VUs' responses.
    std::int32_t held_up = 0;

    bool operator==(const Health&) const = default;
};

/// One step's or scenario's second, by completion time except for `begun`. Latency is of the ok ones, if
/// there are any.
struct PartSecond {
    std::int32_t ok = 0;
    /// Without those that Stop cut short.
    std::int32_t failed = 0;
    float p50_ms = 0;
    float p90_ms = 0;
    float p99_ms = 0;
    /// By planned time. The running sum of `begun - ok - failures.total()` is the number in flight.
    std::int32_t begun = 0;
    float mean_ms = 0;
    CauseCounts failures;
    /// 0 in runs that were stored without it.
    float p95_ms = 0;

    bool operator==(const PartSecond&) const = default;
};

/// The outcomes that one threshold is about, counted against its limit. Unlike percentiles, these add up.
struct Tally {
    struct Side {
        std::int64_t count = 0;
        /// Those whose latency is over the limit, or who timed out and so may have been.
        std::int64_t over = 0;
        double sum_ms = 0;

        bool operator==(const Side&) const = default;
    };

    Side ok;
    /// `count` leaves out those that Stop cut short. `over` and `sum_ms` include them, since they took at
    /// least that long.
    Side failed;

    Tally& operator+=(const Tally& other);
    bool operator==(const Tally&) const = default;
};

Tally tally_of(const Outcomes& outcomes, double limit_ms);

/// The figures of one second, from its merged intervals.
struct Second {
    struct Side {
        std::int64_t ok = 0;
        CauseCounts failures;
        /// The latency of the ok VUs.
        std::optional<LatencyFigures> latency_ms;

        bool operator==(const Side&) const = default;
    };

    std::array<std::int64_t, slices_per_second> planned_by_slice{};
    /// By completion time.
    std::array<std::int64_t, slices_per_second> ok_by_slice{};
    std::int64_t sent = 0;
    DropCounts dropped;

    Side planned_here;
    Side completed_here;
    /// The mean over the VUs that ended ok in this second.
    Phases phases_ms;
    Health health;
    /// The mean number of concurrent users.
    float users = 0;
    /// These may be shorter than the plan's lists: they end with the last step or scenario that had a
    /// request.
    std::vector<PartSecond> steps;
    std::vector<PartSecond> blocks;
    /// One per threshold of the plan, by planned time, ignoring its time range. Missing ones count as empty.
    std::vector<Tally> tallies;
    /// The mean of each span of `Server-Timing` in milliseconds, over all steps.
    std::vector<std::pair<QByteArray, float>> server_timing;
    /// The p50 and the p95 of each `StepFigure` in milliseconds, over all steps, by planned time.
    std::vector<std::optional<std::pair<float, float>>> figures_ms;
    /// By `StepCount`, over all steps.
    std::vector<std::int64_t> counts;

    std::int64_t count_of(StepCount which) const {
        return static_cast<std::size_t>(which) < counts.size() ? counts[static_cast<std::size_t>(which)] : 0;
    }
    std::int64_t planned() const { return sent + dropped.total(); }
    bool operator==(const Second&) const = default;
};

/// What charts, models and the verdict read, and all that a run keeps in memory as it grows.
using Series = std::vector<Second>;

/// The figures of second `index`, from those of its slices that `intervals` holds.
Second summarise(const Intervals& intervals, std::int64_t index);

} // namespace kneepoint
