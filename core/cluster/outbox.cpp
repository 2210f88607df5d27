#include "core/cluster/outbox.h"

namespace kneepoint::cluster {
namespace {

/// Moves about half of a batch's content into `half`. Intervals add up, so any split will do. Returns false
/// if the batch cannot be split further.
bool split_off(Batch& whole, Batch& half) {
    if (!whole.examples.empty() && whole.examples.size() + whole.additions.size() > 1) {
        half.examples.push_back(whole.examples.back());
        whole.examples.pop_back();
        return true;
    }
    while (half.additions.size() + 1 < whole.additions.size()) {
        half.additions.insert(whole.additions.extract(whole.additions.begin()));
    }
    if (!half.additions.empty() || whole.additions.empty()) {
        return !half.additions.empty();
    }
    auto& [slice, interval] = *whole.additions.begin();
    int filled = 0;
    for (const auto member : interval_parts) {
        std::vector<PartInterval>& parts = interval.*member;
        std::vector<PartInterval>& moved = half.additions[slice].*member;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (parts[i] != PartInterval() && filled++ % 2 == 1) {
                moved.resize(i + 1);
                std::swap(parts[i], moved[i]);
            }
        }
    }
    return filled > 1;
}

} // namespace

void Outbox::add(const Batch& batch) {
    progress_.note(batch);
    for (const auto& [slice, addition] : batch.additions) {
        sum_.additions[slice] += addition;
    }
    sum_.examples.insert(sum_.examples.end(), batch.examples.begin(), batch.examples.end());
}

QByteArrayList Outbox::take(qsizetype largest, const QStringList& notes) {
    const bool is_cut = gave_up_at_ != Nanos::max();
    Delivery delivery{std::exchange(sum_, {}), is_cut && all_finished(), notes};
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
    QByteArrayList messages;
    encode_within(std::move(delivery), largest, messages);
    return messages;
}

void Outbox::encode_within(Delivery delivery, qsizetype largest, QByteArrayList& messages) {
    delivery.batch.source = agent_;
    delivery.batch.sequence = sequence_;
    const QByteArray bytes = encode(delivery);
    // Only the last piece of a split batch may report new progress.
    if (Delivery first{told_}; bytes.size() > largest && split_off(delivery.batch, first.batch)) {
        encode_within(std::move(first), largest, messages);
        encode_within(std::move(delivery), largest, messages);
        return;
    }
    messages << bytes;
    ++sequence_;
    told_ = {.reported_until = delivery.batch.reported_until, .sealed_before = delivery.batch.sealed_before};
}

} // namespace kneepoint::cluster
