#pragma once

#include "core/base/byte_counts.h"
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
    void record(std::optional<Cause> failure, Histogram::Binned latency, std::int64_t count = 1);
    std::int64_t ok() const { return ok_latency.count(); }
    std::int64_t failed() const { return failures.total(); }
    Outcomes& operator+=(const Outcomes& other);
    bool operator==(const Outcomes&) const = default;
};

/// The element at `index`, after growing the vector to hold it.
template <typename Item>
Item& grown_to(std::vector<Item>& items, std::size_t index) {
    if (index >= items.size()) {
        items.resize(index + 1);
    }
    return items[index];
}

/// One step's requests, or one scenario's VUs, in one slice of time.
struct PartInterval {
    // By planned time, which for a later step is the end of the step and the think time before it.
    std::int64_t started = 0;
    /// Started, but the generator could not send them. Counted apart, so that no addition is negative.
    std::int64_t withdrawn = 0;
    Outcomes planned_here;

    Outcomes completed_here;

    std::int64_t begun() const { return started - withdrawn; }
    /// Of those planned here.
    std::int64_t unended() const { return begun() - planned_here.ok() - planned_here.failed(); }
    PartInterval& operator+=(const PartInterval& other);
    bool operator==(const PartInterval&) const = default;
};

/// What one step sent and received, with its redirects and resent requests.
struct Traffic {
    /// Every whole response, ok or failed, under the `http_cause` of its status.
    CauseCounts statuses;
    ByteCounts bytes;

    Traffic& operator+=(const Traffic& other);
    bool operator==(const Traffic&) const = default;
};

/// Where the latency of ok VUs went, in milliseconds. The five add up to it.
struct Phases {
    /// On this machine: from the planned time until the request or its connection was begun.
    double queued = 0;
    double connect = 0;
    double tls = 0;
    /// From writing the request to the first byte of the response.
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
    /// In long stretches in which it could neither start VUs nor read responses, as in a paused process.
    Nanos stalled{};

    WorkerTime& operator+=(const WorkerTime& other);
    bool operator==(const WorkerTime&) const = default;
};

/// What happened in one slice of time. Intervals add up exactly, across time, threads and late responses.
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
    /// Requests whose latency may owe much to the checks on other VUs' responses.
    std::int64_t held_up = 0;
    /// By step, also where there is only one.
    std::vector<Traffic> traffic;

    /// Each step's own requests. Empty where a VU has one step, since they are then the VU's.
    std::vector<PartInterval> steps;
    /// Likewise for each scenario's VUs.
    std::vector<PartInterval> scenarios;

    std::int64_t planned() const { return sent + dropped.total(); }
    Interval& operator+=(const Interval& other);
    bool operator==(const Interval&) const = default;
};

/// For work that is the same for steps and for scenarios.
inline constexpr std::array interval_parts{&Interval::steps, &Interval::scenarios};

using Intervals = std::map<std::int64_t, Interval>;

} // namespace kneepoint
