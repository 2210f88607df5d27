#include "core/metrics/collector.h"

#include <algorithm>

namespace kneepoint {

void Collector::add(const Batch& batch) {
    Source& source = sources_.at(batch.source);
    if (batch.sequence < source.next_sequence) {
        return;
    }
    source = {batch.sequence + 1, batch.last ? INT64_MAX : batch.sealed_before, batch.reported_until,
              batch.last};
    for (const auto& [slice, addition] : batch.additions) {
        open_[slice] += addition;
        totals_ += addition;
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
    const std::int64_t sealed_before = std::ranges::min(sources_, {}, &Source::sealed_before).sealed_before;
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

Nanos Collector::reported_until() const {
    Nanos latest{};
    std::optional<Nanos> slowest;
    for (const Source& source : sources_) {
        latest = std::max(latest, source.reported_until);
        if (!source.finished) {
            slowest = std::min(slowest.value_or(Nanos::max()), source.reported_until);
        }
    }
    return slowest.value_or(latest);
}

bool Collector::all_finished() const {
    return std::ranges::all_of(sources_, &Source::finished);
}

} // namespace kneepoint
