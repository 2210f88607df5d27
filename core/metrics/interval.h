#pragma once

#include "core/metrics/cause.h"
#include "core/metrics/histogram.h"

#include <map>

namespace kneepoint {

constexpr int slices_per_second = 4;
constexpr Nanos slice_length = std::chrono::milliseconds(1000 / slices_per_second);

/// A slice owns its end and not its start. The VU that is due as the area reaches a whole number at 1 s then
/// belongs to the first second, whose count is the area under it.
constexpr std::int64_t slice_of(Nanos time) {
    return time <= Nanos::zero() ? 0 : (time - Nanos(1)) / slice_length;
}

constexpr Nanos end_of_slice(std::int64_t slice) {
    return slice_length * (slice + 1);
}

struct Outcomes {
    CauseCounts failures;
    Histogram ok_latency;
    Histogram failed_latency;

    /// No cause means ok.
    void record(std::optional<Cause> failure, Nanos latency);
    std::int64_t ok() const { return ok_latency.count(); }
    std::int64_t failed() const { return failures.total(); }
    Outcomes& operator+=(const Outcomes& other);
    bool operator==(const Outcomes&) const = default;
};

/// What happened in one slice of time. Intervals add up exactly, across time, threads and late answers.
struct Interval {
    // By planned time: what this slice's load suffered.
    std::int64_t sent = 0;
    DropCounts dropped;
    /// From the planned time to when the generator took the VU up.
    Histogram lateness;
    Outcomes planned_here;

    // By the time of the event: what the server did in this slice.
    Outcomes completed_here;
    /// Of ok VUs, from the moment that each request was written.
    Histogram latency_from_send;
    /// TCP handshakes, whose quickest is the network's round trip.
    Histogram connect_time;
    /// Requests sent once more, because a reused connection closed under them.
    std::int64_t resent = 0;
    /// Each step's own outcomes. Empty where a VU has one step, since they are then the VU's.
    std::vector<Outcomes> steps;

    std::int64_t planned() const { return sent + dropped.total(); }
    Interval& operator+=(const Interval& other);
    bool operator==(const Interval&) const = default;
};

using Intervals = std::map<std::int64_t, Interval>;

QByteArray encode_interval(const Interval& interval);
std::optional<Interval> decode_interval(const QByteArray& bytes);

} // namespace kneepoint
