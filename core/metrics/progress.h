#pragma once

#include "core/metrics/recorder.h"

#include <algorithm>

namespace kneepoint {

/// How far each of several sources has reported.
class SourceProgress {
public:
    explicit SourceProgress(int sources) : sources_(sources) {}

    /// Each source's batches must arrive in order. Returns false for a duplicate.
    bool note(const Batch& batch) {
        Source& source = sources_.at(batch.source);
        if (batch.sequence < source.next_sequence) {
            return false;
        }
        source = {batch.sequence + 1, batch.last ? INT64_MAX : batch.sealed_before, batch.reported_until,
                  batch.last};
        return true;
    }

    std::int64_t sealed_before() const {
        return std::ranges::min(sources_, {}, &Source::sealed_before).sealed_before;
    }
    bool all_finished() const { return std::ranges::all_of(sources_, &Source::finished); }

    /// The time up to which every source has reported.
    Nanos reported_until() const {
        return all_finished() ? std::ranges::max(sources_, {}, &Source::reported_until).reported_until
                              : std::ranges::min(sources_, {}, [](const Source& each) {
                                    return std::pair(each.finished, each.reported_until);
                                }).reported_until;
    }

private:
    struct Source {
        std::int64_t next_sequence = 0;
        std::int64_t sealed_before = 0;
        Nanos reported_until{};
        bool finished = false;
    };

    std::vector<Source> sources_;
};

} // namespace kneepoint
