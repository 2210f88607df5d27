#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/engine/stream_reading.h"
#include "core/net/connection.h"
#include "core/plan/masking.h"
#include "core/protocols/sse/chat_completion.h"

namespace kneepoint {
namespace {

class EventReading final : public StreamReading {
public:
    EventReading(const StreamPlace& place, const CompiledStream* stream) : StreamReading(place, stream) {
        if (options().kind == StreamOptions::Kind::Llm) {
            chat_.emplace(keeps_body());
        }
    }

    void header(std::string_view name, std::string_view value) override {
        has_events_ = has_events_ || (place_.is_success && announces_events(name, value));
    }

    bool data(std::string_view bytes) override {
        if (!is_readable() || !is_asked_for()) {
            place_.response->data(bytes);
        }
        if (!is_readable()) {
            return true;
        }
        const Nanos arrived_at = now();
        const auto progress =
            parser_.feed(bytes, [&](const EventParser::Event& event) { return take(event, arrived_at); });
        if (progress == EventParser::Progress::TooLarge && is_asked_for()) {
            fault_ = {Cause::Unchecked,
                      QObject::tr("An event is larger than %1 MB.").arg(EventParser::event_limit >> 20)};
        }
        has_events_ = progress != EventParser::Progress::TooLarge;
        return progress == EventParser::Progress::NeedsMore || (!is_asked_for() && !fault_.failure);
    }

    void end() override {
        if (is_readable() && is_asked_for() && keeps_body()) {
            chat_ ? void(place_.response->data(to_json(chat_->whole()).toStdString())) : end_items();
        }
    }

    CheckOutcome conclusion() const override {
        if (fault_.failure || !is_asked_for() || is_complete_) {
            return fault_;
        }
        if (!has_events_) {
            return {Cause::Check,
                    QObject::tr("The response is no stream of events.") +
                        (chat_ ? QObject::tr(R"( Put "stream": true in the request's body.)") : QString())};
        }
        if (place_.is_packed) {
            return {Cause::Unchecked,
                    QObject::tr(
                        "The stream is compressed, so its events cannot be timed. Remove Accept-Encoding.")};
        }
        const bool is_early = chat_ ? !chat_->has_ended() || chat_->was_abandoned()
                                    : lacks_its_end() || parser_.is_within_event();
        if (timing_.count == 0) {
            return {Cause::Stream, chat_ ? QObject::tr("The answer has no token.")
                                         : QObject::tr("The stream has no event.")};
        }
        return is_early ? CheckOutcome{Cause::Stream, QObject::tr("The stream ended early.")}
                        : CheckOutcome();
    }

    void record(std::optional<Cause> failure, Nanos ended) override {
        if (!chat_) {
            StreamReading::record(failure, ended);
            return;
        }
        note_first(StepFigure::FirstToken, failure, ended);
        count(StepCount::Events, ended, events_);
        if (timing_.count == 0 || record_tokens(failure, ended) || !is_judged_by_pace()) {
            record_goodput(failure, ended);
        }
    }

private:
    bool is_asked_for() const { return stream_ != nullptr; }
    bool is_readable() const { return has_events_ && !place_.is_packed; }

    bool is_judged_by_pace() const {
        return std::ranges::any_of(stream_->limits, [](const CompiledStream::Limit& limit) {
            return limit.figure == StepFigure::TimePerToken || limit.figure == StepFigure::LongestGap;
        });
    }

    /// False for an answer whose pace is not known.
    bool record_tokens(std::optional<Cause> failure, Nanos ended) {
        const Nanos last = failure ? ended : timing_.last;
        const std::int64_t tokens = chat_->output_tokens().value_or(chat_->chunks());
        const std::int64_t in_turn = chat_->tokens_in_turn();
        const bool is_buffered = !failure && in_turn > 1 && (timing_.count == 1 || timing_.came_at_once());
        note(StepFigure::FirstTokenFromSend, failure == Cause::Timeout ? Cause::Stream : failure,
             place_.context->clock.on_clock(timing_.first) - place_.exchange->written_at);
        if (failure || (in_turn > 1 && !is_buffered)) {
            note(StepFigure::TimePerToken, failure,
                 (last - timing_.first) / std::max<std::int64_t>(1, in_turn - 1));
            note(StepFigure::LongestGap, failure, std::max(timing_.longest_gap, last - timing_.last));
        }
        count(StepCount::Buffered, ended, is_buffered ? 1 : 0);
        count(StepCount::Lumped, ended, !is_buffered && in_turn > 2 * timing_.count ? 1 : 0);
        count(StepCount::OutputTokens, ended, failure ? 0 : tokens);
        count(StepCount::Uncounted, ended, failure || chat_->output_tokens() ? 0 : 1);
        count(StepCount::PromptTokens, ended, chat_->prompt_tokens().value_or(0));
        count(StepCount::CachedTokens, ended, chat_->cached_tokens().value_or(0));
        return !is_buffered;
    }

    bool take(const EventParser::Event& event, Nanos arrived_at) {
        const bool is_last = count_event(event.name, event.data);
        if (is_asked_for() && !chat_ && keeps_body()) {
            keep(event);
        }
        if (const auto error = is_last && !options().until.isEmpty() && event.name == "error"
                                   ? std::nullopt
                                   : error_in(event)) {
            fault_ = {Cause::Stream, QObject::tr("The stream reports an error."),
                      masked(error->simplified(), {}).left(200)};
            return false;
        }
        if (!chat_) {
            time_event(arrived_at);
        } else if (const auto chunk = chat_->take(event.data); chunk == ChatCompletion::Chunk::Tokens) {
            hear(arrived_at);
        } else if (chunk == ChatCompletion::Chunk::NotJson && event.name == "message") {
            fault_ = {Cause::Stream, QObject::tr("An event of the answer is not JSON.")};
        }
        return !is_last && !fault_.failure;
    }

    void keep(const EventParser::Event& event) const {
        const Value data =
            parse_json_value(QByteArrayView(event.data).toByteArray()).value_or(text_from(event.data));
        keep_item(to_json(Value::Object{
                              {"event", text_from(event.name)}, {"id", text_from(event.id)}, {"data", data}})
                      .toStdString());
    }

    EventParser parser_;
    std::optional<ChatCompletion> chat_;
    /// The response's type is that of events.
    bool has_events_ = false;
};

} // namespace

std::unique_ptr<StreamReading> make_event_reading(const StreamPlace& place, const CompiledStream* stream) {
    return std::make_unique<EventReading>(place, stream);
}

} // namespace kneepoint
