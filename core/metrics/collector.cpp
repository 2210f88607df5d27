#include "core/metrics/collector.h"

#include <algorithm>

namespace kneepoint {

void Collector::add(const Batch& batch) {
    if (!progress_.note(batch)) {
        return;
    }
    constexpr std::size_t max_examples = 60;
    for (const Example& example : batch.examples) {
        const auto alike = std::ranges::count_if(examples_, [&](const Example& each) {
            return each.step == example.step && each.cause == example.cause;
        });
        if (alike < Example::max_of_a_kind && examples_.size() < max_examples) {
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
    // A second's percentiles need all its slices, so slices are freed a whole second at a time.
    const std::int64_t sealed_before = progress_.sealed_before();
    open_.erase(open_.begin(), open_.lower_bound(sealed_before / slices_per_second * slices_per_second));
    return changed;
}

const Series& Collector::series() {
    for (const std::int64_t index : std::exchange(stale_seconds_, {})) {
        series_.resize(std::max<std::size_t>(series_.size(), index + 1));
        Second& second = series_[index] = summarise(open_, index);
        second.tallies.resize(watches_.size());
        const auto end = open_.lower_bound((index + 1) * slices_per_second);
        for (auto slice = open_.lower_bound(index * slices_per_second); slice != end; ++slice) {
            for (std::size_t i = 0; i < watches_.size(); ++i) {
                second.tallies[i] += watches_[i].tally(slice->second);
            }
        }
    }
    return series_;
}

} // namespace kneepoint
