#pragma once

#include "core/base/byte_counts.h"
#include "core/metrics/cause.h"
#include "core/metrics/histogram.h"
#include "core/plan/step_figures.h"

#include <map>

namespace kneepoint {

constexpr int slices_per_second = 4;
constexpr Nanos slice_length = std::chrono::milliseconds(1000 / slices_per_second);

/// A slice includes its end and excludes its start. A VU that is due at exactly 1 s thus belongs to the first
/// second, whose VU count then equals the area under the profile.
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

    /// An empty `failure` means ok.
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

/// One step's requests, or the passes through one block, in one slice of time.
struct PartInterval {
    // Counted by planned time. A later step is planned for the end of the previous step and its think time.
    std::int64_t started = 0;
    /// Started, but the generator could not send them. A separate count keeps every delta non-negative.
    std::int64_t withdrawn = 0;
    Outcomes planned_here;

    Outcomes completed_here;

    std::int64_t begun() const { return started - withdrawn; }
    /// How many of those planned in this slice have not ended.
    std::int64_t unended() const { return begun() - planned_here.ok() - planned_here.failed(); }
    PartInterval& operator+=(const PartInterval& other);
    bool operator==(const PartInterval&) const = default;
};

/// Durations other than latency, by name: one for each span of `Server-Timing`.
class NamedDurations {
public:
    /// A server chooses the names, so any further ones are left out.
    static constexpr std::size_t max_names = 32;

    using Entry = std::pair<QByteArray, Histogram>;

    /// Null where there is no room for another name.
    Histogram* find_or_add(QByteArrayView name);
    /// Sorted by name.
    const std::vector<Entry>& entries() const { return entries_; }

    NamedDurations& operator+=(const NamedDurations& other);
    bool operator==(const NamedDurations&) const = default;

private:
    std::vector<Entry> entries_;
};

/// What one step sent and received, with its redirects and resent requests.
struct Traffic {
    /// Every whole response, ok or failed, under the `http_cause` of its status.
    CauseCounts statuses;
    ByteCounts bytes;
    NamedDurations server_timing;
    /// By `StepFigure`, and by the time at which the step began.
    std::vector<Outcomes> figures;
    /// By `StepCount`.
    std::vector<std::int64_t> counts;

    const Outcomes& of(StepFigure figure) const;
    std::int64_t of(StepCount count) const;
    Traffic& operator+=(const Traffic& other);
    bool operator==(const Traffic&) const = default;
};

/// Where the latency of ok VUs went, in milliseconds. The five add up to it.
struct Phases {
    /// Time in the generator: from the planned time until the request or its connection was begun.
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

/// The phases' keys in JSON.
constexpr std::array<std::pair<const char*, double Phases::*>, 5> phase_keys{{{"queued", &Phases::queued},
                                                                              {"connect", &Phases::connect},
                                                                              {"tls", &Phases::tls},
                                                                              {"wait", &Phases::wait},
                                                                              {"receive", &Phases::receive}}};

struct WorkerTime {
    Nanos cpu{};
    /// On a core, or waiting for one.
    Nanos busy{};
    /// Time summed over the worker's concurrent users. Capped at two years, which only a run's totals can
    /// reach.
    Nanos users{};
    /// Time in long stalls, when the worker could neither start VUs nor read responses, as in a paused
    /// process.
    Nanos stalled{};

    WorkerTime& operator+=(const WorkerTime& other);
    bool operator==(const WorkerTime&) const = default;
};

/// What happened in one slice of time. Intervals add up exactly, across time, threads and late responses.
struct Interval {
    // Counted by planned time: what became of the VUs planned in this slice.
    std::int64_t sent = 0;
    DropCounts dropped;
    /// From when a VU was due, or its think time ended, until the generator began the step.
    Histogram lateness;
    Outcomes planned_here;

    // Counted by the time of the event: what the server did in this slice.
    Outcomes completed_here;
    /// The latency of ok VUs, counted from the moment that each request was written.
    Histogram latency_from_send;
    /// Summed over the ok VUs.
    Phases phases;
    /// The durations of TCP handshakes. The shortest estimates the network's round trip.
    Histogram connect_time;
    Histogram tls_time;
    /// Requests that were resent because a reused connection closed before the response.
    std::int64_t resent = 0;
    /// Requests that failed, and that their step's `retry` sent again.
    std::int64_t retried = 0;
    /// The peak number of open connections. It adds up across sources, but not across time.
    std::int64_t connections = 0;
    /// By source.
    std::map<int, WorkerTime> workers;
    /// Requests whose latency may be inflated by the checks on other VUs' responses.
    std::int64_t held_up = 0;
    /// Indexed by step, even if there is only one.
    std::vector<Traffic> traffic;

    /// Each step's requests. Empty if a VU has only one step, whose figures are then the VU's.
    std::vector<PartInterval> steps;
    /// Likewise for each of `blocks_of` the plan, which start with the scenarios.
    std::vector<PartInterval> blocks;

    std::int64_t planned() const { return sent + dropped.total(); }
    Interval& operator+=(const Interval& other);
    bool operator==(const Interval&) const = default;
};

/// For work that is the same for steps and for blocks.
inline constexpr std::array interval_parts{&Interval::steps, &Interval::blocks};

using Intervals = std::map<std::int64_t, Interval>;

} // namespace kneepoint
