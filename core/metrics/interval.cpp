#include "core/metrics/interval.h"

namespace kneepoint {
namespace {

template <typename Item>
void add_each(std::vector<Item>& own, const std::vector<Item>& added) {
    own.resize(std::max(own.size(), added.size()));
    for (std::size_t i = 0; i < added.size(); ++i) {
        own[i] += added[i];
    }
}

} // namespace

void Outcomes::record(std::optional<Cause> failure, Histogram::Binned latency, std::int64_t count) {
    if (failure) {
        failures.add(*failure, count);
    }
    (failure ? failed_latency : ok_latency).record(latency, count);
}

Outcomes& Outcomes::operator+=(const Outcomes& other) {
    failures += other.failures;
    ok_latency += other.ok_latency;
    failed_latency += other.failed_latency;
    return *this;
}

PartInterval& PartInterval::operator+=(const PartInterval& other) {
    started += other.started;
    withdrawn += other.withdrawn;
    planned_here += other.planned_here;
    completed_here += other.completed_here;
    return *this;
}

Histogram* NamedDurations::find_or_add(QByteArrayView name) {
    const auto place =
        std::ranges::find_if(entries_, [&](const Entry& each) { return each.first.compare(name) >= 0; });
    if (place != entries_.end() && place->first.compare(name) == 0) {
        return &place->second;
    }
    return entries_.size() < max_names ? &entries_.insert(place, {name.toByteArray(), {}})->second : nullptr;
}

NamedDurations& NamedDurations::operator+=(const NamedDurations& other) {
    for (const auto& [name, durations] : other.entries_) {
        if (Histogram* own = find_or_add(name)) {
            *own += durations;
        }
    }
    return *this;
}

const Outcomes& Traffic::of(StepFigure figure) const {
    static const Outcomes none;
    const auto index = static_cast<std::size_t>(figure);
    return index < figures.size() ? figures[index] : none;
}

std::int64_t Traffic::of(StepCount count) const {
    const auto index = static_cast<std::size_t>(count);
    return index < counts.size() ? counts[index] : 0;
}

Traffic& Traffic::operator+=(const Traffic& other) {
    statuses += other.statuses;
    bytes.in += other.bytes.in;
    bytes.out += other.bytes.out;
    server_timing += other.server_timing;
    add_each(figures, other.figures);
    add_each(counts, other.counts);
    return *this;
}

Phases& Phases::operator+=(const Phases& other) {
    for (const auto& [key, member] : phase_keys) {
        this->*member += other.*member;
    }
    return *this;
}

Phases Phases::divided_by(std::int64_t count) const {
    Phases each;
    for (const auto& [key, member] : phase_keys) {
        each.*member = count > 0 ? std::max(0.0, this->*member) / static_cast<double>(count) : 0;
    }
    return each;
}

WorkerTime& WorkerTime::operator+=(const WorkerTime& other) {
    cpu += other.cpu;
    busy += other.busy;
    stalled += other.stalled;
    users = std::min<Nanos>(users + other.users, std::chrono::years(2));
    return *this;
}

Interval& Interval::operator+=(const Interval& other) {
    sent += other.sent;
    dropped += other.dropped;
    lateness += other.lateness;
    planned_here += other.planned_here;
    completed_here += other.completed_here;
    latency_from_send += other.latency_from_send;
    phases += other.phases;
    connect_time += other.connect_time;
    tls_time += other.tls_time;
    resent += other.resent;
    retried += other.retried;
    connections += other.connections;
    for (const auto& [source, time] : other.workers) {
        workers[source] += time;
    }
    held_up += other.held_up;
    add_each(traffic, other.traffic);
    add_each(steps, other.steps);
    add_each(blocks, other.blocks);
    return *this;
}

} // namespace kneepoint
