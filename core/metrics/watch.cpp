#include "core/metrics/watch.h"

#include "core/plan/plan_load.h"

#include <algorithm>

namespace kneepoint {
namespace {

void each_outcomes(const Watch& watch, const Interval& interval, const auto& take) {
    const std::vector<Part>& parts = watch.parts;
    if (watch.figure) {
        for (const Part& part : parts) {
            if (part.index < interval.traffic.size()) {
                take(interval.traffic[part.index].of(*watch.figure));
            }
        }
        return;
    }
    if (parts.empty()) {
        take(interval.planned_here);
    }
    for (const Part& part : parts) {
        if (const auto& all = part.is_block ? interval.blocks : interval.steps; part.index < all.size()) {
            take(all[part.index].planned_here);
        }
    }
}

} // namespace

std::vector<Watch> watches_for(const Plan& plan, bool imported) {
    std::vector<Watch> watches;
    for (const Threshold& threshold : plan.thresholds) {
        std::vector<Part> parts = parts_of(plan, threshold);
        std::erase_if(parts, [&](const Part& part) { return is_whole_vu(plan, part); });
        if (threshold.figure) {
            parts.clear();
            std::ranges::transform(requests_under(plan, threshold), std::back_inserter(parts),
                                   [&](const Node* step) { return part_of(plan, *step); });
        }
        double from_s = std::max(plan.warmup_s, threshold.from_s.value_or(0));
        double to_s = threshold.to_s.value_or(INFINITY);
        if (imported && !parts.empty()) {
            from_s = std::floor(from_s);
            to_s = std::ceil(to_s);
        }
        const auto slice_at = [](double time_s) {
            return std::llround(std::ceil(time_s * slices_per_second));
        };
        // A range that includes the end of the load also includes the responses that arrive after it.
        const bool ends_early = to_s < duration_s(plan);
        // Imported latencies are whole milliseconds. With the limit half-way between two, a histogram bin's
        // error cannot move a value across it.
        const double limit_ms =
            imported && threshold.name != "mean_ms" ? std::floor(threshold.limit) + 0.5 : threshold.limit;
        watches.push_back({parts, slice_at(from_s), ends_early ? slice_at(to_s) : INT64_MAX,
                           threshold.is_on_latency() ? limit_ms : INFINITY, threshold.figure});
    }
    return watches;
}

void Watch::gather(std::int64_t slice, const Interval& interval, Outcomes& sum) const {
    if (slice >= first_slice && slice < end_slice) {
        each_outcomes(*this, interval, [&](const Outcomes& outcomes) { sum += outcomes; });
    }
}

Tally Watch::tally(const Interval& interval) const {
    Tally sum;
    each_outcomes(*this, interval, [&](const Outcomes& outcomes) { sum += tally_of(outcomes, limit_ms); });
    return sum;
}

} // namespace kneepoint
