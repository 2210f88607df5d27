#include "core/cluster/agent_account.h"

#include "core/plan/sharding.h"

#include <QObject>

namespace kneepoint::cluster {
namespace {

/// The sum of all counts in a batch, which bounds what it adds to any one total.
double sum_of_counts(const Batch& batch) {
    double sum = 0;
    const auto add = [&](auto... counts) { ((sum += std::abs(static_cast<double>(counts))), ...); };
    const auto add_outcomes = [&](const auto&... each) {
        (add(each.ok(), each.failed(), each.failed_latency.count()), ...);
    };
    for (const auto& [slice, each] : batch.additions) {
        add(each.sent, each.dropped.total(), each.lateness.count(), each.latency_from_send.count(),
            each.connect_time.count(), each.tls_time.count(), each.resent, each.connections, each.held_up);
        add_outcomes(each.planned_here, each.completed_here);
        for (const auto& [source, time] : each.workers) {
            add(time.cpu.count(), time.busy.count(), time.stalled.count());
        }
        for (const Traffic& traffic : each.traffic) {
            add(traffic.statuses.total(), traffic.bytes.in, traffic.bytes.out);
        }
        for (const auto parts : interval_parts) {
            for (const PartInterval& part : each.*parts) {
                add(part.started, part.withdrawn);
                add_outcomes(part.planned_here, part.completed_here);
            }
        }
    }
    return sum;
}

} // namespace

bool AgentAccount::is_possible(const Batch& batch, Nanos now) const {
    // A slice from the far future would take the memory for all those before it, and standing in for a lost
    // agent visits each slice that it left unsealed.
    const Nanos latest = now + std::chrono::minutes(1);
    // An agent's last batch seals every slice that there can be.
    const std::int64_t most_sealed = slice_of(batch.last ? Nanos::max() : latest);
    const auto is_own = [&](const auto& addition) {
        return addition.first < slice_of(latest) &&
               addition.second.workers.size() == addition.second.workers.count(share_.offset);
    };
    // Far more than a week of any real load, and little enough that no sum over all agents can overflow.
    const double most_counted = 0x1p62 / share_.stride;
    return batch.source == share_.offset && batch.sequence == next_sequence_ &&
           batch.reported_until < latest && batch.sealed_before >= 0 && batch.sealed_before <= most_sealed &&
           std::ranges::all_of(batch.additions, is_own) && counted_ <= most_counted;
}

void AgentAccount::take(std::optional<Delivery> delivery, Nanos now, std::vector<Batch>& batches) {
    if (!is_awaited()) {
        return;
    }
    counted_ += delivery ? sum_of_counts(delivery->batch) : 0;
    if (!delivery || !is_possible(delivery->batch, now)) {
        notes_ << QObject::tr("Its results stopped making sense, so the rest were left out.");
        lose();
        return;
    }
    ++next_sequence_;
    Batch& batch = delivery->batch;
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
    notes_ = delivery->notes.value_or(notes_);
    open_.erase(open_.begin(), open_.lower_bound(sealed_before_));
    batches.push_back(std::move(batch));
    if (delivery->gives_up) {
        gave_up_ = true;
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
