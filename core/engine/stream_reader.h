#pragma once

#include "core/engine/check_outcome.h"
#include "core/engine/compiled_stream.h"
#include "core/engine/run_clock.h"
#include "core/metrics/recorder.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

struct Exchange;

/// Stands before a `Response`. Where the response is a stream of events, it times and judges them.
class StreamReader final : public Stream {
public:
    /// What all of one thread's readers share.
    struct Context {
        const RunClock& clock;
        Recorder& recorder;
        /// The stream has passed a limit on silence. The reader lives on.
        std::function<void(Exchange&, const QString& reason)> time_out;
    };

    StreamReader();
    ~StreamReader();
    Q_DISABLE_COPY_MOVE(StreamReader)

    void attach(const Context& context, Exchange& exchange, Response& response);
    /// Before each request. With no `stream`, a response that says that it is one is still read as one, and
    /// its body is left as it is.
    void expect(const CompiledStream* stream, std::size_t step, Nanos began);

    void begin(int status, std::string_view line) override;
    void header(std::string_view name, std::string_view value) override;
    bool data(std::string_view bytes) override;
    void end() override;

    /// For a whole response, before its checks.
    CheckOutcome conclusion() const;
    /// The exchange has ended, in whatever way.
    void stop_waiting();
    /// Records the figures, once the step's outcome is final.
    void record(std::optional<Cause> failure, Nanos ended);

private:
    class Reading;

    const Context* context_ = nullptr;
    Exchange* exchange_ = nullptr;
    Response* response_ = nullptr;
    std::size_t step_ = 0;
    Nanos began_{};
    bool is_success_ = false;
    bool is_packed_ = false;
    /// Null for any other response.
    std::unique_ptr<Reading> reading_;
};

} // namespace kneepoint
