#pragma once

#include "core/base/byte_counts.h"
#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

#include <memory>

namespace kneepoint {

/// The client's side of HTTP/2, on nghttp2, with no socket: bytes in, bytes out, and the streams that ended.
class Http2Session {
public:
    enum class Outcome {
        Completed,
        /// The server did not process the request: REFUSED_STREAM, or a GOAWAY with a lower stream id.
        Refused,
        Reset,
        Malformed
    };

    struct Ended {
        Outcome outcome = Outcome::Completed;
        int status = 0;
        int grpc_status = 0;
        void* tag = nullptr;
        /// Unset if no byte of the response arrived.
        std::optional<Clock::time_point> first_byte_at;
    };

    Http2Session();
    ~Http2Session();
    Q_DISABLE_COPY_MOVE(Http2Session)

    /// Returns the stream id, or 0 if the session can start no more streams. `message`, `reader` and `bytes`
    /// must live until the stream has ended. The sizes of its header and data frames are added to `bytes`.
    int submit(const Message& message, qint64 body_bytes, Stream* reader, ByteCounts& bytes, void* tag);
    void cancel(int stream);
    /// Ends every stream as `Reset`.
    void abandon();

    void receive(std::string_view bytes, Clock::time_point now);
    /// The next bytes to send, as flow control allows. Valid until the next call.
    std::string_view next_output();
    /// Moves the streams that have ended to the end of `ended`.
    void take_ended(std::vector<Ended>& ended);

    /// When `receive` was last called.
    Clock::time_point received_at() const;
    std::size_t open_streams() const;
    /// Unset until the server's SETTINGS have arrived.
    std::optional<std::size_t> stream_limit() const;
    /// False after GOAWAY, and once stream ids run out.
    bool takes_requests() const;
    /// The peer broke the protocol, or does not speak it.
    bool is_broken() const;
    /// How the peer last broke the protocol, in nghttp2's words. May be empty.
    const QString& fault() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace kneepoint
