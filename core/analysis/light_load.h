#pragma once

#include "core/metrics/series.h"

#include <span>

namespace kneepoint {

/// How a step behaves where nothing waits. The figures come from its quietest seconds, whenever they were, so
/// that neither a cold start nor a long overload moves them.
struct LightLoad {
    /// Zero where no request succeeded.
    LatencyFigures latency_ms;
    double failure_share = 0;
};

LightLoad light_load_of(std::span<const PartSecond> seconds);

/// The ok requests of some seconds together. Percentiles are the seconds' own, averaged by their counts.
LatencyFigures pooled_latency(std::span<const PartSecond> seconds);

/// How far chance moves the median of `count` such latencies: three standard errors, were they exponential.
double median_doubt_ms(const LatencyFigures& latency_ms, double count);

} // namespace kneepoint
