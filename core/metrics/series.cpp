#include "core/metrics/series.h"

namespace kneepoint {
namespace {

Second::Side side_of(const Outcomes& outcomes) {
    return {outcomes.ok(), outcomes.failures, figures_of(outcomes.ok_latency)};
}

PartSecond summarise_part(const PartInterval& part) {
    const Outcomes& ended = part.completed_here;
    const auto ms = [&](double fraction) {
        return ended.ok() > 0 ? static_cast<float>(ended.ok_latency.percentile_ms(fraction)) : 0;
    };
    return {.ok = static_cast<std::int32_t>(ended.ok()),
            .failed = static_cast<std::int32_t>(ended.failures.total_judged()),
            .p50_ms = ms(0.5),
            .p90_ms = ms(0.9),
            .p99_ms = ms(0.99),
            .begun = static_cast<std::int32_t>(part.begun()),
            .mean_ms = ended.ok() > 0 ? static_cast<float>(ended.ok_latency.mean_ms()) : 0,
            .failures = ended.failures,
            .p95_ms = ms(0.95)};
}

void note_health(const Interval& merged, Health& health) {
    if (const auto lateness = figures_of(merged.lateness)) {
        health.lateness_p50_ms = static_cast<float>(lateness->p50);
        health.lateness_p90_ms = static_cast<float>(lateness->p90);
        health.lateness_p99_ms = static_cast<float>(lateness->p99);
    }
    health.new_connections = static_cast<std::int32_t>(merged.connect_time.count());
    health.held_up = static_cast<std::int32_t>(merged.held_up);
    for (const auto& [source, time] : merged.workers) {
        health.stalled = std::max(health.stalled, static_cast<float>(to_seconds(time.stalled)));
        health.busiest = std::max(health.busiest, static_cast<float>(to_seconds(time.busy)));
        health.cpu_percent.resize(source + 1);
        health.cpu_percent.back() =
            static_cast<std::uint8_t>(std::min(100.0, std::round(100 * to_seconds(time.cpu))));
    }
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

Tally& Tally::operator+=(const Tally& other) {
    for (const auto side : {&Tally::ok, &Tally::failed}) {
        (this->*side).count += (other.*side).count;
        (this->*side).over += (other.*side).over;
        (this->*side).sum_ms += (other.*side).sum_ms;
    }
    return *this;
}

Tally tally_of(const Outcomes& outcomes, double limit_ms) {
    const std::int64_t timeouts = std::isfinite(limit_ms) ? outcomes.failures.of(Cause::Timeout) : 0;
    return {.ok = {outcomes.ok(), outcomes.ok_latency.count_over(limit_ms), outcomes.ok_latency.sum_ms()},
            .failed = {outcomes.failures.total_judged(),
                       std::max(timeouts, outcomes.failed_latency.count_over(limit_ms)),
                       outcomes.failed_latency.sum_ms()}};
}

Second summarise(const Intervals& intervals, std::int64_t index) {
    Second second;
    Interval merged;
    for (int part = 0; part < slices_per_second; ++part) {
        if (const auto found = intervals.find(index * slices_per_second + part); found != intervals.end()) {
            second.planned_by_slice.at(part) = found->second.planned();
            second.ok_by_slice.at(part) = found->second.completed_here.ok();
            second.health.connections =
                std::max(second.health.connections, static_cast<std::int32_t>(found->second.connections));
            merged += found->second;
        }
    }
    second.sent = merged.sent;
    second.dropped = merged.dropped;
    second.phases_ms = merged.phases.divided_by(merged.completed_here.ok());
    note_health(merged, second.health);
    for (const auto& [source, time] : merged.workers) {
        second.users += static_cast<float>(to_seconds(time.users));
    }
    std::ranges::transform(merged.steps, std::back_inserter(second.steps), summarise_part);
    std::ranges::transform(merged.blocks, std::back_inserter(second.blocks), summarise_part);
    Traffic traffic;
    for (const Traffic& step : merged.traffic) {
        traffic += step;
    }
    second.counts = traffic.counts;
    for (const Outcomes& figure : traffic.figures) {
        const auto times = figures_of(figure.ok_latency);
        second.figures_ms.push_back(times ? std::optional(std::pair<float, float>(times->p50, times->p95))
                                          : std::nullopt);
    }
    for (const auto& [name, durations] : traffic.server_timing.entries()) {
        second.server_timing.emplace_back(name, durations.mean_ms());
    }
    second.planned_here = side_of(merged.planned_here);
    second.completed_here = side_of(merged.completed_here);
    return second;
}

} // namespace kneepoint
