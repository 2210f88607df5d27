#include "core/engine/stream_reading.h"

#include "core/base/format.h"

namespace kneepoint {

StreamReading::StreamReading(const StreamPlace& place, const CompiledStream* stream)
    : place_(place), stream_(stream), timer_(place.context->clock.reactor()), heard_at_(now()) {
    await_next();
}

const StreamOptions& StreamReading::options() const {
    static const StreamOptions unasked{.kind = StreamOptions::Kind::Sse};
    return stream_ != nullptr ? stream_->options : unasked;
}

bool StreamReading::count_event(std::string_view name, std::string_view data) {
    const auto matches = [&](std::string_view text) {
        return QByteArrayView(text).isValidUtf8() && !stream_->until.match(text, 0).places.empty();
    };
    is_complete_ =
        ++events_ == options().events || (!options().until.isEmpty() && (matches(name) || matches(data)));
    return is_complete_;
}

std::optional<Nanos> StreamReading::hear(Nanos arrived_at) {
    heard_at_ = arrived_at;
    const std::optional<Nanos> gap = timing_.add(arrived_at);
    if (!gap) {
        await_next();
    }
    return gap;
}

void StreamReading::time_event(Nanos arrived_at) {
    if (const auto gap = hear(arrived_at)) {
        note(StepFigure::EventGap, std::nullopt, *gap);
    }
}

void StreamReading::keep_item(std::string_view json) const {
    place_.response->data(events_ == 1 ? "[" : ",\n");
    place_.response->data(json);
}

void StreamReading::note(StepFigure figure, std::optional<Cause> failure, Nanos time) {
    std::optional<Nanos>& longest = figures_.at(static_cast<std::size_t>(figure));
    longest = std::max<std::optional<Nanos>>(longest, time);
    place_.context->recorder.note_figure(place_.step, figure, place_.began, failure, time);
}

void StreamReading::note_first(StepFigure figure, std::optional<Cause> failure, Nanos ended) {
    if (timing_.count > 0) {
        // A threshold takes a timeout for a time that is not known, and this one is.
        note(figure, failure == Cause::Timeout ? Cause::Stream : failure, timing_.first - place_.began);
    } else if (failure) {
        note(figure, failure, ended - place_.began);
    }
}

void StreamReading::count(StepCount which, Nanos ended, std::int64_t number) const {
    place_.context->recorder.count(place_.step, which, ended, number);
}

void StreamReading::record(std::optional<Cause> failure, Nanos ended) {
    // A stream that stalls is at least as slow as its silence. Leaving that out would flatter the server.
    note_first(StepFigure::FirstEvent, failure, ended);
    if (timing_.count > 0 && failure) {
        // It counts for each event that it missed at its own pace, or one stall would drown in the good gaps.
        constexpr std::int64_t most_missed = 1000;
        const Nanos silence = ended - timing_.last;
        const Nanos pace = timing_.count > 1 ? (timing_.last - timing_.first) / (timing_.count - 1) : silence;
        for (auto missed = std::clamp<std::int64_t>(silence / std::max(pace, Nanos(1)), 1, most_missed);
             missed > 0; --missed) {
            note(StepFigure::EventGap, failure, silence);
        }
    }
    count(StepCount::Events, ended, events_);
    record_goodput(failure, ended);
}

void StreamReading::record_goodput(std::optional<Cause> failure, Nanos ended) const {
    if (stream_ == nullptr || stream_->limits.empty()) {
        return;
    }
    const auto is_met = [&](const CompiledStream::Limit& limit) {
        return (limit.figure ? figures_.at(static_cast<std::size_t>(*limit.figure)) : ended - place_.began) <=
               limit.most;
    };
    count(StepCount::Judged, ended, 1);
    count(StepCount::Good, ended, !failure && std::ranges::all_of(stream_->limits, is_met) ? 1 : 0);
}

// Setting the timer for each event would cost more than looking again when it fires.
void StreamReading::await_next() {
    const std::optional<double> limit_s =
        timing_.count == 0 && options().first_s ? options().first_s : options().silence_s;
    if (!limit_s) {
        timer_.cancel();
        return;
    }
    const RunClock& clock = place_.context->clock;
    const Nanos due = heard_at_ + from_seconds(*limit_s);
    timer_.fire_at(clock.on_clock(due), [this, &clock, due, seconds = *limit_s] {
        // After a pause of ours, the next event may be waiting to be read.
        if (heard_at_ + from_seconds(seconds) > due || clock.read_until() < due) {
            await_next();
            return;
        }
        place_.context->time_out(*place_.exchange,
                                 (timing_.count == 0 ? QObject::tr("The stream did not begin within %1.")
                                                     : QObject::tr("The stream was silent for %1."))
                                     .arg(format_latency(1000 * seconds)));
    });
}

} // namespace kneepoint
