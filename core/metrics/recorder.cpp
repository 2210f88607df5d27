#include "core/metrics/recorder.h"

#include "core/base/server_timing.h"

#include <QVarLengthArray>

namespace kneepoint {

Recorder::Slot& Recorder::slot_at(Nanos time) {
    const std::int64_t slice = slice_of(time);
    Slot& slot = slots_[slice % slots_.size()];
    if (slot.slice != slice) {
        slot = {slice, &additions_[slice], &unended_[slice]};
    }
    return slot;
}

void Recorder::start(Nanos planned, std::optional<std::size_t> scenario) {
    const Slot& slot = slot_at(planned);
    ++slot.interval->sent;
    ++*slot.unended;
    if (scenario) {
        ++grown_to(slot.interval->blocks, *scenario).started;
    }
}

void Recorder::end(Nanos planned, Nanos now, std::optional<Cause> failure, const VuTimes& times,
                   std::optional<std::size_t> scenario) {
    const Histogram::Binned latency(now - planned - times.think);
    const Slot& slot = slot_at(planned);
    slot.interval->planned_here.record(failure, latency);
    --*slot.unended;
    Interval& current = at(now);
    current.completed_here.record(failure, latency);
    if (scenario) {
        grown_to(at(planned).blocks, *scenario).planned_here.record(failure, latency);
        grown_to(current.blocks, *scenario).completed_here.record(failure, latency);
    }
    if (!failure) {
        current.latency_from_send.record(times.wait + times.receive);
        const Nanos queued = latency.duration - times.connect - times.tls - times.wait - times.receive;
        current.phases +=
            {to_ms(queued), to_ms(times.connect), to_ms(times.tls), to_ms(times.wait), to_ms(times.receive)};
    }
}

void Recorder::withdraw(Nanos planned, std::optional<Drop> reason, std::optional<std::size_t> scenario) {
    const Slot& slot = slot_at(planned);
    --slot.interval->sent;
    --*slot.unended;
    if (scenario) {
        ++grown_to(slot.interval->blocks, *scenario).withdrawn;
    }
    if (reason) {
        drop(planned, *reason, 1);
    }
}

void Recorder::drop(Nanos planned, Drop reason, std::int64_t count) {
    at(planned).dropped[reason] += count;
}

void Recorder::begin_step(std::size_t step, Nanos began) {
    ++grown_to(at(began).steps, step).started;
}

void Recorder::end_step(std::size_t step, Nanos now, std::optional<Cause> failure, Nanos latency,
                        std::optional<Nanos> began) {
    const Histogram::Binned binned(latency);
    grown_to(at(began.value_or(now - latency)).steps, step).planned_here.record(failure, binned);
    grown_to(at(now).steps, step).completed_here.record(failure, binned);
}

void Recorder::withdraw_step(std::size_t step, Nanos began) {
    ++grown_to(at(began).steps, step).withdrawn;
}

void Recorder::end_block(std::size_t block, Nanos began, Nanos now, std::optional<Cause> failure,
                         Nanos latency) {
    const Histogram::Binned binned(latency);
    grown_to(at(began).blocks, block).planned_here.record(failure, binned);
    grown_to(at(now).blocks, block).completed_here.record(failure, binned);
}

void Recorder::count_block(std::size_t block, Nanos now, Nanos length, std::int64_t count) {
    if (count > 0) {
        PartInterval& part = grown_to(at(now).blocks, block);
        part.started += count;
        part.planned_here.record({}, Histogram::Binned(length), count);
        part.completed_here.record({}, Histogram::Binned(length), count);
    }
}

void Recorder::note_traffic(std::size_t step, Nanos now, int status, ByteCounts bytes) {
    Traffic& traffic = grown_to(at(now).traffic, step);
    if (is_http(http_cause(status))) {
        traffic.statuses.add(http_cause(status));
    }
    traffic.bytes.in += bytes.in;
    traffic.bytes.out += bytes.out;
}

void Recorder::note_server_timing(std::size_t step, Nanos now, std::string_view header) {
    NamedDurations& spans = grown_to(at(now).traffic, step).server_timing;
    // Spans of one name, such as one for each query, add up to that response's figure.
    QVarLengthArray<std::pair<std::string_view, double>, NamedDurations::max_names> totals;
    read_server_timing(header, [&](std::string_view name, double ms) {
        if (auto* same = std::ranges::find(totals, name, &std::pair<std::string_view, double>::first);
            same != totals.end()) {
            same->second += ms;
        } else if (totals.size() < totals.capacity()) {
            totals.emplace_back(name, ms);
        }
    });
    for (const auto& [name, ms] : totals) {
        if (Histogram* durations = spans.find_or_add(name)) {
            durations->record(from_seconds(ms / 1000));
        }
    }
}

void Recorder::note_stall(Nanos from, Nanos to) {
    while (from < to) {
        const Nanos end = std::min(to, end_of_slice(slice_of(from + Nanos(1))));
        at(end).workers[source_].stalled += end - std::exchange(from, end);
    }
}

void Recorder::note_health(Nanos from, Nanos to, WorkerTime used, std::int64_t connections, bool last) {
    for (Nanos begin = from; begin < to;) {
        const Nanos slice_end = end_of_slice(slice_of(begin + Nanos(1)));
        const Nanos end = std::min(to, slice_end);
        const double share = to_seconds(end - begin) / to_seconds(to - from);
        Interval& interval = at(end);
        interval.workers[source_] +=
            {from_seconds(to_seconds(used.cpu) * share), from_seconds(to_seconds(used.busy) * share),
             from_seconds(to_seconds(used.users) * share)};
        interval.connections += end == slice_end || last ? connections : 0;
        begin = end;
    }
}

Batch Recorder::take(Nanos now, Nanos next_planned) {
    slots_ = {};
    std::erase_if(unended_, [](const auto& entry) { return entry.second == 0; });
    std::int64_t sealed_before = slice_of(std::min(now, next_planned));
    if (!unended_.empty()) {
        sealed_before = std::min(sealed_before, unended_.begin()->first);
    }
    return {.source = source_,
            .sequence = sequence_++,
            .additions = std::exchange(additions_, {}),
            .reported_until = now,
            .sealed_before = sealed_before,
            .examples = std::exchange(examples_, {})};
}

} // namespace kneepoint
