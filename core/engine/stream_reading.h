#pragma once

#include "core/engine/check_outcome.h"
#include "core/engine/compiled_stream.h"
#include "core/engine/run_clock.h"
#include "core/engine/stream_timing.h"
#include "core/metrics/recorder.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

struct Exchange;

/// What all of one thread's streams share.
struct StreamContext {
    const RunClock& clock;
    Recorder& recorder;
    /// The stream has passed a limit on silence. Its reading lives on.
    std::function<void(Exchange&, const QString& reason)> time_out;
};

/// The exchange that a stream belongs to.
struct StreamPlace {
    const StreamContext* context = nullptr;
    Exchange* exchange = nullptr;
    Response* response = nullptr;
    std::size_t step = 0;
    Nanos began{};
    /// The response has a status of 2xx.
    bool is_success = false;
    /// It has a `Content-Encoding`.
    bool is_packed = false;
};

/// Times and judges one response that comes as events or messages. Each protocol derives from it.
class StreamReading {
public:
    /// `stream` is null for a response that only says that it is one.
    StreamReading(const StreamPlace& place, const CompiledStream* stream);
    virtual ~StreamReading() = default;
    Q_DISABLE_COPY_MOVE(StreamReading)

    virtual void header(std::string_view name, std::string_view value) = 0;
    /// Gives the response what its checks are to see. Returns whether more is wanted.
    virtual bool data(std::string_view bytes) = 0;
    virtual void end() = 0;
    /// For a whole response, before its checks.
    virtual CheckOutcome conclusion() const = 0;
    /// Records the figures, once the step's outcome is final.
    virtual void record(std::optional<Cause> failure, Nanos ended);

    void stop_waiting() { timer_.cancel(); }

protected:
    Nanos now() const { return place_.context->clock.now(); }
    bool keeps_body() const { return place_.response->keep == Response::Keep::All; }
    const StreamOptions& options() const;

    /// Counts an event, and returns whether it is the one that is to end the stream.
    bool count_event(std::string_view name, std::string_view data);
    /// Times an event or a token. Returns the gap before it, unless it is the first.
    std::optional<Nanos> hear(Nanos arrived_at);
    void time_event(Nanos arrived_at);
    /// The body that the checks see is a list of these.
    void keep_item(std::string_view json) const;
    void end_items() const { place_.response->data(events_ == 0 ? "[]" : "]"); }
    /// Whether the plan named an end, which has not come.
    bool lacks_its_end() const { return !is_complete_ && (!options().until.isEmpty() || options().events); }

    void note(StepFigure figure, std::optional<Cause> failure, Nanos time);
    void note_first(StepFigure figure, std::optional<Cause> failure, Nanos ended);
    void count(StepCount which, Nanos ended, std::int64_t number) const;
    void record_goodput(std::optional<Cause> failure, Nanos ended) const;

    const StreamPlace& place_;
    const CompiledStream* stream_;
    StreamTiming timing_;
    std::int64_t events_ = 0;
    /// It has had the event that was to end it.
    bool is_complete_ = false;
    CheckOutcome fault_;

private:
    void await_next();

    Reactor::Timer timer_;
    /// When the request was sent, or the last event or token came.
    Nanos heard_at_;
    /// The longest of each.
    std::array<std::optional<Nanos>, step_figures.size()> figures_;
};

/// Server-sent events, and a language model's tokens.
std::unique_ptr<StreamReading> make_event_reading(const StreamPlace& place, const CompiledStream* stream);
std::unique_ptr<StreamReading> make_grpc_reading(const StreamPlace& place, const CompiledStream& stream);

} // namespace kneepoint
