#pragma once

#include "core/engine/stream_reading.h"

namespace kneepoint {

/// Stands before a `Response`. Where the response is a stream, it passes it through a `StreamReading`.
class StreamReader final : public Stream {
public:
    StreamReader() = default;
    Q_DISABLE_COPY_MOVE(StreamReader)

    void attach(const StreamContext& context, Exchange& exchange, Response& response);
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
    StreamPlace place_;
    /// Null for any other response.
    std::unique_ptr<StreamReading> reading_;
};

} // namespace kneepoint
