#include "core/metrics/collector.h"

#include <algorithm>

namespace kneepoint {

std::vector<Watch> watches_for(const Plan& plan) {
    std::vector<Watch> watches;
    for (const Threshold& threshold : plan.thresholds) {
        std::vector<Part> parts =
            threshold.step.isEmpty() ? std::vector<Part>() : parts_named(plan, threshold.step);
        std::erase_if(parts, [&](const Part& part) { return is_whole_vu(plan, part); });
        const double from_s = std::max(plan.warmup_s, threshold.from_s.value_or(0));
        const auto slice_at = [](double time_s) {
            return std::llround(std::ceil(time_s * slices_per_second));
        };
        // A range that covers the end of the load covers the answers that come after it.
        const bool ends_early = threshold.to_s && *threshold.to_s < plan.profile.duration_s();
        watches.push_back({parts, slice_at(from_s), ends_early ? slice_at(*threshold.to_s) : INT64_MAX});
    }
    return watches;
}

void Watch::gather(std::int64_t slice, const Interval& interval, Outcomes& sum) const {
    if (slice < first_slice || slice >= end_slice) {
        return;
    }
    if (parts.empty()) {
        sum += interval.planned_here;
    }
    for (const Part& part : parts) {
        if (const auto& all = part.is_scenario ? interval.scenarios : interval.steps;
            part.index < all.size()) {
            sum += all[part.index];
        }
    }
}

void Collector::add(const Batch& batch) {
    if (!progress_.note(batch)) {
        return;
    }
    constexpr std::size_t most_examples = 60;
    for (const Example& example : batch.examples) {
        const auto alike = std::ranges::count_if(examples_, [&](const Example& each) {
            return each.step == example.step && each.cause == example.cause;
        });
        if (alike < Example::most_of_a_kind && examples_.size() < most_examples) {
            examples_.push_back(example);
        }
    }
    for (const auto& [slice, addition] : batch.additions) {
        open_[slice] += addition;
        totals_ += addition;
        for (std::size_t i = 0; i < watches_.size(); ++i) {
            watches_[i].gather(slice, addition, watched_[i]);
        }
        changed_slices_.insert(slice);
        stale_seconds_.insert(slice / slices_per_second);
    }
}

Intervals Collector::take_changed() {
    Intervals changed;
    for (const std::int64_t slice : std::exchange(changed_slices_, {})) {
        changed.emplace(slice, open_.at(slice));
    }
    series();
    // A second's percentiles need all its slices, so they leave together.
    const std::int64_t sealed_before = progress_.sealed_before();
    open_.erase(open_.begin(), open_.lower_bound(sealed_before / slices_per_second * slices_per_second));
    return changed;
}

const Series& Collector::series() {
    for (const std::int64_t index : std::exchange(stale_seconds_, {})) {
        series_.resize(std::max<std::size_t>(series_.size(), index + 1));
        series_[index] = condense(open_, index);
    }
    return series_;
}

} // namespace kneepoint
