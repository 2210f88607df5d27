#include "core/cluster/outbox.h"

namespace kneepoint::cluster {

void Outbox::add(const Batch& batch) {
    progress_.note(batch);
    for (const auto& [slice, addition] : batch.additions) {
        sum_.additions[slice] += addition;
    }
    sum_.examples.insert(sum_.examples.end(), batch.examples.begin(), batch.examples.end());
}

Delivery Outbox::take(const QStringList& notes) {
    const bool is_cut = gave_up_at_ != Nanos::max();
    Delivery delivery{std::exchange(sum_, {}), is_cut && all_finished()};
    if (notes != std::exchange(notes_, notes)) {
        delivery.notes = notes;
    }
    Batch& batch = delivery.batch;
    for (auto& [slice, interval] : batch.additions) {
        // The busiest thread says whether an agent kept up.
        WorkerTime agent;
        for (const auto& [thread, time] : interval.workers) {
            agent = {std::max(agent.cpu, time.cpu), std::max(agent.busy, time.busy), agent.users + time.users,
                     std::max(agent.stalled, time.stalled)};
        }
        interval.workers = {{agent_, agent}};
    }
    batch.reported_until = progress_.reported_until();
    batch.sealed_before = std::min(progress_.sealed_before(), slice_of(gave_up_at_));
    batch.last = all_finished() && !is_cut;
    taken_slice_ = slice_of(batch.reported_until);
    batch.source = agent_;
    batch.sequence = sequence_++;
    return delivery;
}

} // namespace kneepoint::cluster
