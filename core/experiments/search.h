#pragma once

#include "core/experiments/prober.h"

namespace kneepoint {

struct SearchOptions {
    /// The ceiling, which no probe passes.
    double max_rate = 0;
    /// Other times scale with this: a ramp takes four times as long.
    double seconds = 10;
    std::optional<double> budget_s;

    double longest_s() const { return budget_s.value_or(16 * seconds); }
};

struct SearchProbe {
    bool is_ramp = false;
    /// Its peak.
    double rate = 0;
    double seconds = 0;
    std::int64_t sent = 0;
    std::int64_t ok = 0;
    /// Ok VUs a second: a ramp's breaking point, or the rate in a steady probe's second half.
    std::optional<double> throughput;
    bool overloaded = false;
};

struct Search {
    /// Pooled over the ramps that reached the breaking point.
    Verdict verdict;
    Wording wording;
    std::vector<SearchProbe> probes;
    /// The ramp that the verdict speaks of. Null if none was sent.
    SharedReport ramp;
};

Result<> check(const SearchOptions& options);

/// Raises a steady rate until the server falls behind, then ramps past that until the interval is within 2%
/// or the time is spent. An error means that a probe could not be sent.
Result<Search> search_capacity(Prober& prober, const SearchOptions& options);

} // namespace kneepoint
