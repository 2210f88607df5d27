#pragma once

#include "core/metrics/progress.h"
#include "core/metrics/watch.h"

#include <set>

namespace kneepoint {

/// Adds up the batches of all sources into a Series and the run's totals. A slice's histograms are kept only
/// until the slice is sealed (no source can add to it) and has been taken for storing.
class Collector {
public:
    explicit Collector(int sources, std::vector<Watch> watches = {})
        : progress_(sources), watches_(std::move(watches)), watched_(watches_.size()) {}

    /// Each source's batches must arrive in order. A duplicate is ignored.
    void add(const Batch& batch);

    /// The intervals that changed since the last call, in full and not as deltas.
    Intervals take_changed();

    const Series& series();
    const Interval& totals() const { return totals_; }
    const std::vector<Outcomes>& watched() const { return watched_; }
    const std::vector<Example>& examples() const { return examples_; }
    /// The time up to which every source has reported.
    Nanos reported_until() const { return progress_.reported_until(); }
    bool all_finished() const { return progress_.all_finished(); }

private:
    SourceProgress progress_;
    std::vector<Watch> watches_;
    std::vector<Outcomes> watched_;
    std::vector<Example> examples_;
    Intervals open_;
    std::set<std::int64_t> changed_slices_;
    std::set<std::int64_t> stale_seconds_;
    Series series_;
    Interval totals_;
};

} // namespace kneepoint
