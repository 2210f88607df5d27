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
    void record(std::optional<Cause> failure, Histogram::Binned latency);
    std::int64_t ok() const { return ok_latency.count(); }
    std::int64_t failed() const { return failures.total(); }
    Outcomes& operator+=(const Outcomes& other);
    bool operator==(const Outcomes&) const = default;
};

/// Where the latency of ok VUs went, in milliseconds. The five add up to it.
struct Phases {
    /// On this machine: from the planned time until the request or its connection was begun.
    double queued = 0;
    double connect = 0;
    double tls = 0;
    /// From writing the request to the first byte of the answer.
    double wait = 0;
    double receive = 0;

    Phases& operator+=(const Phases& other);
    Phases divided_by(std::int64_t count) const;
    bool operator==(const Phases&) const = default;
};

/// As in JSON.
constexpr std::array<std::pair<const char*, double Phases::*>, 5> phase_keys{{{"queued", &Phases::queued},
                                                                              {"connect", &Phases::connect},
                                                                              {"tls", &Phases::tls},
                                                                              {"wait", &Phases::wait},
                                                                              {"receive", &Phases::receive}}};

struct WorkerTime {
    Nanos cpu{};
    /// On a core, or waiting for one.
    Nanos busy{};
    /// Summed over its concurrent users. It stops growing at two years, which only a run's totals can reach.
    Nanos users{};

    WorkerTime& operator+=(const WorkerTime& other);
    bool operator==(const WorkerTime&) const = default;
};

/// What happened in one slice of time. Intervals add up exactly, across time, threads and late answers.
struct Interval {
    // By planned time: what this slice's load suffered.
    std::int64_t sent = 0;
    DropCounts dropped;
    /// From when a VU was due, or its think time over, until the generator took it up.
    Histogram lateness;
    Outcomes planned_here;

    // By the time of the event: what the server did in this slice.
    Outcomes completed_here;
    /// Of ok VUs, from the moment that each request was written.
    Histogram latency_from_send;
    /// Summed over the ok VUs.
    Phases phases;
    /// TCP handshakes, whose quickest is the network's round trip.
    Histogram connect_time;
    Histogram tls_time;
    /// Requests sent once more, because a reused connection closed under them.
    std::int64_t resent = 0;
    /// The most that each source had open. It adds up across sources, but not across time.
    std::int64_t connections = 0;
    /// By source.
    std::map<int, WorkerTime> workers;
    /// Each step's own outcomes. Empty where a VU has one step, since they are then the VU's.
    std::vector<Outcomes> steps;
    /// Likewise for each scenario's VUs.
    std::vector<Outcomes> scenarios;

    std::int64_t planned() const { return sent + dropped.total(); }
    Interval& operator+=(const Interval& other);
    bool operator==(const Interval&) const = default;
};

using Intervals = std::map<std::int64_t, Interval>;

} // namespace kneepoint
