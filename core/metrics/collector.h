#pragma once

#include "core/metrics/ledger.h"
#include "core/metrics/series.h"

#include <set>

namespace kneepoint {

/// Adds up the batches of all sources into a Series and the run's totals. It keeps a slice's histograms only
/// until the slice is sealed and has been taken for storing.
class Collector {
public:
    explicit Collector(int sources) : sources_(sources) {}

    /// Each source's batches must come in order; one that comes again is ignored.
    void add(const Batch& batch);

    /// The whole intervals that changed since the last call.
    Intervals take_changed();

    const Series& series();
    const Interval& totals() const { return totals_; }
    /// The time up to which every source has reported.
    Nanos reported_until() const;
    bool all_finished() const;

private:
    struct Source {
        std::int64_t next_sequence = 0;
        std::int64_t sealed_before = 0;
        Nanos reported_until{};
        bool finished = false;
    };

    std::vector<Source> sources_;
    Intervals open_;
    std::set<std::int64_t> changed_slices_;
    std::set<std::int64_t> stale_seconds_;
    Series series_;
    Interval totals_;
};

} // namespace kneepoint
