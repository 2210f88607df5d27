#pragma once

#include "core/cluster/messages.h"
#include "core/metrics/progress.h"

namespace kneepoint::cluster {

/// Merges an agent's threads into one source. While NATS is down it goes on merging, so no queue builds up.
class Outbox {
public:
    Outbox(int agent, int threads) : agent_(agent), progress_(threads) {}

    void add(const Batch& batch);
    /// The agent's shard is cut short at `time`, so later slices are left for the coordinator to fill.
    void give_up_at(Nanos time) { gave_up_at_ = std::min(time, gave_up_at_); }

    bool all_finished() const { return progress_.all_finished(); }
    bool has_news() const { return slice_of(progress_.reported_until()) > taken_slice_; }
    /// What was added since the last call, as messages of at most `largest` bytes each, to be stored in
    /// order.
    QByteArrayList take(qsizetype largest, const QStringList& notes);

private:
    void encode_within(Delivery delivery, qsizetype largest, QByteArrayList& messages);

    int agent_;
    SourceProgress progress_;
    Batch sum_;
    std::int64_t sequence_ = 0;
    std::int64_t taken_slice_ = 0;
    Batch told_;
    Nanos gave_up_at_ = Nanos::max();
};

} // namespace kneepoint::cluster
