#pragma once

#include "core/cluster/messages.h"
#include "core/metrics/progress.h"

namespace kneepoint::cluster {

/// Merges an agent's threads into one source. It goes on merging while nothing can be delivered.
class Outbox {
public:
    Outbox(int agent, int threads) : agent_(agent), progress_(threads) {}

    void add(const Batch& batch);
    /// The agent's shard is cut short at `time`, so later slices are left for the coordinator to fill.
    void give_up_at(Nanos time) { gave_up_at_ = std::min(time, gave_up_at_); }

    bool all_finished() const { return progress_.all_finished(); }
    bool has_news() const { return slice_of(progress_.reported_until()) > taken_slice_; }
    /// What was added since the last call.
    Delivery take(const QStringList& notes);

private:
    int agent_;
    SourceProgress progress_;
    Batch sum_;
    std::int64_t sequence_ = 0;
    std::int64_t taken_slice_ = 0;
    QStringList notes_;
    Nanos gave_up_at_ = Nanos::max();
};

} // namespace kneepoint::cluster
