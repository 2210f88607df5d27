#include "core/cluster/agent_account.h"

#include "core/plan/sharding.h"

namespace kneepoint::cluster {

void AgentAccount::take(Delivery delivery, std::vector<Batch>& batches) {
    if (const std::int64_t sequence = delivery.batch.sequence; is_awaited() && sequence >= next_sequence_) {
        early_.emplace(sequence, std::move(delivery));
    }
    while (is_awaited() && early_.contains(next_sequence_)) {
        take_in_order(std::move(early_.extract(next_sequence_++).mapped()), batches);
    }
}

void AgentAccount::take_in_order(Delivery delivery, std::vector<Batch>& batches) {
    Batch& batch = delivery.batch;
    for (const auto& [slice, addition] : batch.additions) {
        open_[slice].planned += addition.planned();
        open_[slice].unended += addition.sent - addition.planned_here.ok() - addition.planned_here.failed();
        for (std::size_t kind = 0; kind < interval_parts.size(); ++kind) {
            for (std::size_t i = 0; const PartInterval& part : addition.*interval_parts.at(kind)) {
                grown_to(open_[slice].unended_parts.at(kind), i++) += part.unended();
            }
        }
        record_.sent += addition.sent;
        record_.dropped += addition.dropped.total();
    }
    std::erase_if(batch.examples, [&](const Example& each) { return each.step >= step_count(plan_); });
    sealed_before_ = batch.sealed_before;
    reported_until_ = batch.reported_until;
    finished_ = batch.last;
    notes_ = delivery.notes.isEmpty() ? notes_ : delivery.notes;
    open_.erase(open_.begin(), open_.lower_bound(sealed_before_));
    batches.push_back(std::move(batch));
    if (delivery.gives_up) {
        lose();
    }
}

void AgentAccount::lose() {
    record_.lost_from_s = to_seconds(end_of_slice(sealed_before_ - 1));
    const std::vector<Share> shares = shards_of(plan_, share_);
    for (auto share = shares.begin(); const LoadStream& stream : load_streams(plan_)) {
        if (const Share own = *share++; !stream.closed) {
            schedules_.emplace_back(stream.profile, stream.spacing, stream.seed, own);
        }
    }
}

std::int64_t AgentAccount::due_by(Nanos time) const {
    std::int64_t count = 0;
    for (const Schedule& schedule : schedules_) {
        count += schedule.count_due_by(time);
    }
    return count;
}

void AgentAccount::stop_unended(Intervals& additions) {
    for (auto& [slice, open] : open_) {
        const std::int64_t end_slice = std::max(slice, slice_of(reported_until_));
        if (const std::int64_t unended = std::exchange(open.unended, 0); unended > 0) {
            additions[slice].planned_here.failures.add(Cause::Stopped, unended);
            additions[end_slice].completed_here.failures.add(Cause::Stopped, unended);
        }
        for (std::size_t kind = 0; kind < interval_parts.size(); ++kind) {
            const auto parts = interval_parts.at(kind);
            const std::vector<std::int64_t> unended = std::exchange(open.unended_parts.at(kind), {});
            for (std::size_t i = 0; i < unended.size(); ++i) {
                if (unended[i] > 0) {
                    grown_to(additions[slice].*parts, i)
                        .planned_here.failures.add(Cause::Stopped, unended[i]);
                    grown_to(additions[end_slice].*parts, i)
                        .completed_here.failures.add(Cause::Stopped, unended[i]);
                }
            }
        }
    }
}

void AgentAccount::fill_in_lost(Nanos now, Nanos load_end, std::vector<Batch>& batches) {
    if (finished_ || !record_.lost_from_s || end_of_slice(sealed_before_) > now) {
        return;
    }
    Batch batch{.source = share_.offset, .sequence = next_sequence_++};
    stop_unended(batch.additions);
    for (; end_of_slice(sealed_before_) <= now && !finished_; ++sealed_before_) {
        const Nanos end = end_of_slice(sealed_before_);
        const std::int64_t before = sealed_before_ == 0 ? 0 : due_by(std::min(end - slice_length, load_end));
        const auto open = open_.extract(sealed_before_);
        if (const std::int64_t missing =
                due_by(std::min(end, load_end)) - before - (open ? open.mapped().planned : 0);
            missing > 0) {
            batch.additions[sealed_before_].dropped[Drop::AgentLost] = missing;
            record_.dropped += missing;
        }
        // Report until just past the end, as a worker's last batch does.
        reported_until_ = std::max(reported_until_, std::min(end, load_end) + Nanos(1));
        finished_ = end >= load_end;
    }
    batch.reported_until = reported_until_;
    batch.sealed_before = sealed_before_;
    batch.last = finished_;
    batches.push_back(std::move(batch));
}

} // namespace kneepoint::cluster
