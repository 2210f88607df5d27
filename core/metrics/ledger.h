#pragma once

#include "core/metrics/interval.h"

namespace kneepoint {

/// The state of one source of load at the end of a batch.
struct SourceStatus {
    std::int64_t open_connections = 0;
    /// The share of one core that its thread has lately used.
    double cpu_share = 0;
};

/// What one source adds to the intervals since its last batch.
struct Batch {
    int source = 0;
    /// From 0, for each source. A batch that arrives twice counts once.
    std::int64_t sequence = 0;
    Intervals additions;
    /// Everything that the source saw up to this time is in this batch or an earlier one.
    Nanos reported_until{};
    /// The source will add nothing more to slices before this one.
    std::int64_t sealed_before = 0;
    bool last = false;
    SourceStatus status;
};

/// One source's bookkeeping. It holds the counting rules: `planned = sent + dropped`, `sent = ok + failed`
/// once all have ended, and each outcome under both its planned and its completion time.
class Ledger {
public:
    explicit Ledger(int source) : source_(source) {}

    void start(Nanos planned, Nanos now);
    /// `latency_from_send` counts only where there is no failure.
    void end(Nanos planned, Nanos now, std::optional<Cause> failure, Nanos latency_from_send);
    /// A started VU turns out to be one that the generator cannot send.
    void withdraw(Nanos planned, Drop reason);
    void drop(Nanos planned, Drop reason, std::int64_t count);

    void end_step(std::size_t step, Nanos now, std::optional<Cause> failure, Nanos latency);
    void connected(Nanos now, Nanos handshake) { at(now).connect_time.record(handshake); }
    void resent(Nanos now) { ++at(now).resent; }

    /// Hands over what was booked since the last call. No VU planned before `next_planned` is yet to start.
    Batch take(Nanos now, Nanos next_planned);

private:
    Interval& at(Nanos time) { return additions_[slice_of(time)]; }
    void forget(Nanos planned);

    int source_;
    std::int64_t sequence_ = 0;
    Intervals additions_;
    /// VUs under way, by planned slice.
    std::map<std::int64_t, std::int64_t> unended_;
};

} // namespace kneepoint
