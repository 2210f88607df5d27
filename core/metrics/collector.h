#pragma once

#include "core/metrics/progress.h"
#include "core/metrics/series.h"
#include "core/plan/scenarios.h"

#include <set>

namespace kneepoint {

/// The outcomes that one threshold is about: of all VUs by their planned time, or of some parts by their end.
struct Watch {
    std::vector<Part> parts;
    std::int64_t first_slice = 0;
    std::int64_t end_slice = INT64_MAX;

    /// Adds to `sum` what it is about, of this slice's interval.
    void gather(std::int64_t slice, const Interval& interval, Outcomes& sum) const;
};

/// In the order of the plan's thresholds.
std::vector<Watch> watches_for(const Plan& plan);

/// Adds up the batches of all sources into a Series and the run's totals. It keeps a slice's histograms only
/// until the slice is sealed and has been taken for storing.
class Collector {
public:
    explicit Collector(int sources, std::vector<Watch> watches = {})
        : progress_(sources), watches_(std::move(watches)), watched_(watches_.size()) {}

    /// Each source's batches must come in order; one that comes again is ignored.
    void add(const Batch& batch);

    /// The whole intervals that changed since the last call.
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
