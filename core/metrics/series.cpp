#include "core/metrics/series.h"

namespace kneepoint {
namespace {

Second::Side side_of(const Outcomes& outcomes) {
    return {outcomes.ok(), outcomes.failures, figures_of(outcomes.ok_latency)};
}

} // namespace

std::optional<LatencyFigures> figures_of(const Histogram& histogram) {
    if (histogram.empty()) {
        return std::nullopt;
    }
    return LatencyFigures{.min = histogram.min_ms(),
                          .mean = histogram.mean_ms(),
                          .p50 = histogram.percentile_ms(0.5),
                          .p90 = histogram.percentile_ms(0.9),
                          .p95 = histogram.percentile_ms(0.95),
                          .p99 = histogram.percentile_ms(0.99),
                          .p999 = histogram.percentile_ms(0.999),
                          .max = histogram.max_ms()};
}

std::optional<double> error_rate(std::int64_t ok, const CauseCounts& failures) {
    const std::int64_t failed = failures.total_judged();
    if (ok + failed == 0) {
        return std::nullopt;
    }
    return static_cast<double>(failed) / static_cast<double>(ok + failed);
}

Second condense(const Intervals& intervals, std::int64_t index) {
    Second second;
    Interval merged;
    for (int part = 0; part < slices_per_second; ++part) {
        if (const auto found = intervals.find(index * slices_per_second + part); found != intervals.end()) {
            second.planned_by_slice.at(part) = found->second.planned();
            second.ok_by_slice.at(part) = found->second.completed_here.ok();
            merged += found->second;
        }
    }
    second.sent = merged.sent;
    second.dropped = merged.dropped;
    second.lateness_p90_ms = merged.lateness.empty() ? 0 : merged.lateness.percentile_ms(0.9);
    second.planned_here = side_of(merged.planned_here);
    second.completed_here = side_of(merged.completed_here);
    return second;
}

} // namespace kneepoint
