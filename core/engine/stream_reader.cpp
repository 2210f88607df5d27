#include "core/engine/stream_reader.h"

#include "core/base/format.h"
#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/engine/stream_timing.h"
#include "core/net/connection.h"
#include "core/plan/masking.h"
#include "core/protocols/sse/chat_completion.h"

namespace kneepoint {

/// One stream.
class StreamReader::Reading {
public:
    Reading(const StreamReader& reader, const CompiledStream* stream)
        : reader_(reader), stream_(stream), options_(stream != nullptr ? stream->options : unasked()),
          timer_(reader.context_->clock.reactor()), heard_at_(now()) {
        if (options_.kind == StreamOptions::Kind::Llm) {
            chat_.emplace(keeps_body());
        }
        await_next();
    }

    /// The response's type is that of events.
    bool has_events = false;

    bool is_asked_for() const { return stream_ != nullptr; }
    void stop_waiting() { timer_.cancel(); }

    bool take(std::string_view bytes) {
        arrived_at_ = now();
        const auto progress =
            parser_.feed(bytes, [this](const EventParser::Event& event) { return take(event); });
        if (progress == EventParser::Progress::TooLarge && is_asked_for()) {
            fault_ = {Cause::Unchecked,
                      QObject::tr("An event is larger than %1 MB.").arg(EventParser::event_limit >> 20)};
        }
        has_events = has_events && progress != EventParser::Progress::TooLarge;
        return progress == EventParser::Progress::NeedsMore || (!is_asked_for() && !fault_.failure);
    }

    /// Completes the body that the checks see.
    void end() const {
        if (is_asked_for() && keeps_body()) {
            reader_.response_->data(chat_          ? to_json(chat_->whole()).toStdString()
                                    : events_ == 0 ? "[]"
                                                   : "]");
        }
    }

    CheckOutcome conclusion() const {
        if (fault_.failure || !is_asked_for() || is_complete_) {
            return fault_;
        }
        if (!has_events) {
            return {
                Cause::Check,
                chat_
                    ? QObject::tr(
                          R"(The response is no stream of events. Put "stream": true in the request's body.)")
                    : QObject::tr("The response is no stream of events.")};
        }
        if (reader_.is_packed_) {
            return {Cause::Unchecked,
                    QObject::tr(
                        "The stream is compressed, so its events cannot be timed. Remove Accept-Encoding.")};
        }
        const bool is_early = chat_
                                  ? !chat_->has_ended() || chat_->was_abandoned()
                                  : !options_.until.isEmpty() || options_.events || parser_.is_within_event();
        return is_early ? CheckOutcome{Cause::Stream, QObject::tr("The stream ended early.")}
               : timing_.count == 0
                   ? CheckOutcome{Cause::Stream, chat_ ? QObject::tr("The answer has no token.")
                                                       : QObject::tr("The stream has no event.")}
                   : CheckOutcome();
    }

    void record(std::optional<Cause> failure, Nanos ended) {
        // A stream that stalls is at least as slow as its silence. Leaving that out would flatter the server.
        const bool has_begun = timing_.count > 0;
        const Nanos first = has_begun ? timing_.first : ended;
        const Nanos last = failure ? ended : timing_.last;
        std::array<std::optional<Nanos>, step_figures.size()> figures;
        const auto note = [&](StepFigure figure, Nanos time) {
            figures.at(static_cast<std::size_t>(figure)) = time;
            recorder().note_figure(reader_.step_, figure, reader_.began_, failure, time);
        };
        const auto count = [&](StepCount which, std::int64_t number) {
            recorder().count(reader_.step_, which, ended, number);
        };
        if (has_begun || failure) {
            note(chat_ ? StepFigure::FirstToken : StepFigure::FirstEvent, first - reader_.began_);
        }
        if (failure && has_begun && !chat_) {
            note(StepFigure::EventGap, last - timing_.last);
        }
        figures.at(static_cast<std::size_t>(StepFigure::EventGap)) = timing_.longest_gap;
        count(StepCount::Events, events_);
        if (chat_ && has_begun) {
            const std::int64_t tokens = chat_->output_tokens().value_or(chat_->chunks());
            note(StepFigure::FirstTokenFromSend,
                 reader_.context_->clock.on_clock(first) - reader_.exchange_->written_at);
            if ((tokens > 1 && timing_.count > 1 && !timing_.came_at_once()) || failure) {
                note(StepFigure::TimePerToken, (last - first) / std::max<std::int64_t>(1, tokens - 1));
                note(StepFigure::LongestGap, std::max(timing_.longest_gap, last - timing_.last));
            } else if (tokens > 1) {
                count(StepCount::Buffered, 1);
            }
            count(StepCount::OutputTokens, failure ? 0 : tokens);
            count(StepCount::Uncounted, failure || chat_->output_tokens() ? 0 : 1);
            count(StepCount::PromptTokens, chat_->prompt_tokens().value_or(0));
            count(StepCount::CachedTokens, chat_->cached_tokens().value_or(0));
        }
        if (is_asked_for() && !stream_->limits.empty()) {
            const auto is_met = [&](const CompiledStream::Limit& limit) {
                return (limit.figure ? figures.at(static_cast<std::size_t>(*limit.figure))
                                     : ended - reader_.began_) <= limit.most;
            };
            count(StepCount::Judged, 1);
            count(StepCount::Good, !failure && std::ranges::all_of(stream_->limits, is_met) ? 1 : 0);
        }
    }

private:
    static const StreamOptions& unasked() {
        static const StreamOptions options{.kind = StreamOptions::Kind::Sse};
        return options;
    }

    Nanos now() const { return reader_.context_->clock.now(); }
    Recorder& recorder() const { return reader_.context_->recorder; }
    bool keeps_body() const { return reader_.response_->keep == Response::Keep::All; }

    bool take(const EventParser::Event& event) {
        ++events_;
        if (is_asked_for() && !chat_ && keeps_body()) {
            keep(event);
        }
        is_complete_ = !chat_ && (events_ == options_.events || ends_stream(event));
        if (const auto error = is_complete_ && !options_.until.isEmpty() && event.name == "error"
                                   ? std::nullopt
                                   : error_in(event)) {
            fault_ = {Cause::Stream, QObject::tr("The stream reports an error."),
                      masked(error->simplified(), {}).left(200)};
            return false;
        }
        const auto chunk = chat_ ? chat_->take(event.data) : ChatCompletion::Chunk::Tokens;
        if (chunk == ChatCompletion::Chunk::NotJson && event.name == "message") {
            fault_ = {Cause::Stream, QObject::tr("An event of the answer is not JSON.")};
            return false;
        }
        if (chunk == ChatCompletion::Chunk::Tokens) {
            heard_at_ = arrived_at_;
            if (const auto gap = timing_.add(arrived_at_); !gap) {
                await_next();
            } else if (!chat_) {
                recorder().note_figure(reader_.step_, StepFigure::EventGap, reader_.began_, std::nullopt,
                                       *gap);
            }
        }
        return !is_complete_;
    }

    bool ends_stream(const EventParser::Event& event) const {
        const auto matches = [&](std::string_view text) {
            return QByteArrayView(text).isValidUtf8() && !stream_->until.match(text, 0).places.empty();
        };
        return !options_.until.isEmpty() && (matches(event.name) || matches(event.data));
    }

    void keep(const EventParser::Event& event) const {
        const Value data =
            parse_json_value(QByteArrayView(event.data).toByteArray()).value_or(text_from(event.data));
        const Value json(
            Value::Object{{"event", text_from(event.name)}, {"id", text_from(event.id)}, {"data", data}});
        reader_.response_->data((events_ == 1 ? "[" : ",\n") + to_json(json).toStdString());
    }

    // Setting the timer for each event would cost more than looking again when it fires.
    void await_next() {
        const std::optional<double> limit_s =
            timing_.count == 0 && options_.first_s ? options_.first_s : options_.silence_s;
        if (!limit_s) {
            timer_.cancel();
            return;
        }
        const RunClock& clock = reader_.context_->clock;
        const Nanos due = heard_at_ + from_seconds(*limit_s);
        timer_.fire_at(clock.on_clock(due), [this, &clock, due, seconds = *limit_s] {
            // After a pause of ours, the next event may be waiting to be read.
            if (heard_at_ + from_seconds(seconds) > due || clock.read_until() < due) {
                await_next();
                return;
            }
            reader_.context_->time_out(
                *reader_.exchange_, (timing_.count == 0 ? QObject::tr("The stream did not begin within %1.")
                                                        : QObject::tr("The stream was silent for %1."))
                                        .arg(format_latency(1000 * seconds)));
        });
    }

    const StreamReader& reader_;
    const CompiledStream* stream_;
    const StreamOptions& options_;
    EventParser parser_;
    std::optional<ChatCompletion> chat_;
    StreamTiming timing_;
    Reactor::Timer timer_;
    /// When the request was sent, or the last event or token came.
    Nanos heard_at_;
    /// Of the bytes at hand.
    Nanos arrived_at_{};
    std::int64_t events_ = 0;
    /// It has had the event that was to end it.
    bool is_complete_ = false;
    CheckOutcome fault_;
};

StreamReader::StreamReader() = default;
StreamReader::~StreamReader() = default;

void StreamReader::attach(const Context& context, Exchange& exchange, Response& response) {
    context_ = &context;
    exchange_ = &exchange;
    response_ = &response;
    exchange.reader = this;
}

void StreamReader::expect(const CompiledStream* stream, std::size_t step, Nanos began) {
    step_ = step;
    began_ = began;
    is_success_ = false;
    reading_ = stream != nullptr ? std::make_unique<Reading>(*this, stream) : nullptr;
}

void StreamReader::begin(int status, std::string_view line) {
    is_success_ = status / 100 == 2;
    is_packed_ = false;
    response_->begin(status, line);
}

void StreamReader::header(std::string_view name, std::string_view value) {
    constexpr std::string_view type = "text/event-stream";
    response_->header(name, value);
    if (is_success_ && is_word(value.substr(0, type.size()), type) && is_word(name, "Content-Type")) {
        reading_ = reading_ ? std::move(reading_) : std::make_unique<Reading>(*this, nullptr);
        reading_->has_events = true;
    } else if (is_word(name, "Content-Encoding") && !is_word(value, "identity")) {
        is_packed_ = true;
    }
}

bool StreamReader::data(std::string_view bytes) {
    const bool has_events = reading_ && reading_->has_events && !is_packed_;
    if (!has_events || !reading_->is_asked_for()) {
        response_->data(bytes);
    }
    return !has_events || reading_->take(bytes);
}

void StreamReader::end() {
    if (reading_ && reading_->has_events && !is_packed_) {
        reading_->end();
    }
}

CheckOutcome StreamReader::conclusion() const {
    return reading_ && is_success_ ? reading_->conclusion() : CheckOutcome();
}

void StreamReader::stop_waiting() {
    if (reading_) {
        reading_->stop_waiting();
    }
}

void StreamReader::record(std::optional<Cause> failure, Nanos ended) {
    if (const auto reading = std::exchange(reading_, nullptr)) {
        reading->record(failure, ended);
    }
}

} // namespace kneepoint
