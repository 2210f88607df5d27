#include "core/metrics/ledger.h"

namespace kneepoint {

void Ledger::start(Nanos planned, Nanos now) {
    Interval& interval = at(planned);
    ++interval.sent;
    interval.lateness.record(now - planned);
    ++unended_[slice_of(planned)];
}

void Ledger::end(Nanos planned, Nanos now, std::optional<Cause> failure, Nanos latency_from_send) {
    at(planned).planned_here.record(failure, now - planned);
    Interval& current = at(now);
    current.completed_here.record(failure, now - planned);
    if (!failure) {
        current.latency_from_send.record(latency_from_send);
    }
    forget(planned);
}

void Ledger::withdraw(Nanos planned, Drop reason) {
    --at(planned).sent;
    drop(planned, reason, 1);
    forget(planned);
}

void Ledger::drop(Nanos planned, Drop reason, std::int64_t count) {
    at(planned).dropped[reason] += count;
}

void Ledger::end_step(std::size_t step, Nanos now, std::optional<Cause> failure, Nanos latency) {
    std::vector<Outcomes>& steps = at(now).steps;
    steps.resize(std::max(steps.size(), step + 1));
    steps[step].record(failure, latency);
}

void Ledger::forget(Nanos planned) {
    --unended_[slice_of(planned)];
}

Batch Ledger::take(Nanos now, Nanos next_planned) {
    std::erase_if(unended_, [](const auto& entry) { return entry.second == 0; });
    std::int64_t sealed_before = slice_of(std::min(now, next_planned));
    if (!unended_.empty()) {
        sealed_before = std::min(sealed_before, unended_.begin()->first);
    }
    return {.source = source_,
            .sequence = sequence_++,
            .additions = std::exchange(additions_, {}),
            .reported_until = now,
            .sealed_before = sealed_before};
}

} // namespace kneepoint
