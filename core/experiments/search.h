#pragma once

#include "core/experiments/prober.h"

namespace kneepoint {

struct SearchOptions {
    /// The ceiling, which no probe exceeds.
    double max_rate = 0;
    /// The base length of a probe. Other times scale with it: a ramp takes four times as long.
    double seconds = 10;
    std::optional<double> budget_s;
    /// The plan's thresholds. With any on latency or errors, the search also finds the highest rate that
    /// meets them.
    std::vector<Threshold> thresholds;

    /// How long one VU takes, as far as that is known beforehand: see `longest_think_s`.
    double vu_length_s = 0;

    /// The time budget. The default allows each probe two VU lengths more: one to fill up and one to drain.
    double longest_s() const { return budget_s.value_or(16 * (seconds + 2 * vu_length_s)); }
};

struct SearchProbe {
    bool is_ramp = false;
    /// The probe's peak rate.
    double rate = 0;
    double seconds = 0;
    std::int64_t sent = 0;
    std::int64_t ok = 0;
    /// Ok VUs a second: a ramp's breaking point, or the rate in a steady probe's second half.
    std::optional<double> throughput;
    bool overloaded = false;
    /// Set only for a steady probe, and only if the plan has thresholds that it can judge.
    std::optional<bool> meets_thresholds;
};

/// Where the thresholds on latency and errors stop being met.
struct ThresholdRate {
    /// The highest steady rate that met them, and the lowest above it that did not.
    std::optional<double> met_at;
    std::optional<double> failed_at;
    QString sentence;
};

struct Search {
    /// Pooled over the ramps that reached the breaking point.
    Verdict verdict;
    Wording wording;
    std::vector<SearchProbe> probes;
    /// The ramp that the verdict speaks of. Null if none was sent.
    SharedReport ramp;
    std::optional<ThresholdRate> within_thresholds;
    /// The results of the thresholds on the capacity.
    std::vector<ThresholdResult> thresholds;
};

bool any_succeeded(const Search& search);
/// Nothing where no rate could be judged.
std::optional<bool> some_rate_passes(const ThresholdRate& within);
/// Whether the capacity is enough, and some rate meets the other thresholds. Nothing where that cannot be
/// judged.
std::optional<bool> meets_thresholds(const Search& search);

Result<> check(const SearchOptions& options);

/// Raises a steady rate until the server falls behind, then ramps past that rate until the interval is within
/// 2% or the time is spent. A server that keeps up with the ceiling is held there, to outlast a burst
/// allowance. An error means that a probe could not be sent.
Result<Search> search_capacity(Prober& prober, const SearchOptions& options);

} // namespace kneepoint
