#pragma once

#include "core/analysis/generator_limits.h"

namespace kneepoint {

/// How the server behaves under light load.
struct Baseline {
    /// The share of VUs that fail whatever the load.
    double failure_share = 0;
    double median_ms = 0;
    double mean_ms = 0;
    double round_trip_ms = 0;
    /// Typical of the calm seconds at the lighter loads. Nothing where no VU succeeded.
    std::optional<LatencyFigures> latency_ms;
};

/// One whole second of load, as the verdict sees it. Counts are by planned time, except `served`.
struct Bin {
    /// VU/s: the profile's mean level, free of arrival noise, or what concurrent users sent.
    double load = 0;
    /// The mean of the curve that was drawn: the load again, the users, or the body's size.
    double level = 0;
    /// VUs whose outcome is known and says something about capacity.
    double judged = 0;
    double failed = 0;
    double timeouts = 0;
    /// Ok answers, by completion time.
    double served = 0;
    /// What a server that kept up would have served.
    double expected = 0;

    /// It says nothing about the server: it is in the warm-up, or the generator was the limit in or just
    /// before it.
    bool tainted = false;
    /// Most VUs waited well beyond the baseline.
    bool slow = false;
    /// More VUs failed than the baseline explains.
    bool failing = false;

    bool strained() const { return !tainted && (slow || failing); }
    bool calm() const { return !tainted && !slow && !failing; }
};

struct Evidence {
    Baseline baseline;
    std::vector<Bin> bins;
    std::optional<GeneratorLimit> generator_limit;
};

/// 401 and 403 mean that a login has expired, not that the server is full.
constexpr bool is_denial(Cause cause) {
    return cause == http_cause(401) || cause == http_cause(403);
}

std::int64_t denied(const CauseCounts& failures);

Evidence gather_evidence(const Run& run);

} // namespace kneepoint
