#pragma once

#include "core/protocols/http/response.h"

#include <QString>

#include <functional>

struct wslay_frame_context;

namespace kneepoint {

/// What a server must answer to a `Sec-WebSocket-Key`.
QByteArray websocket_accept(QByteArrayView key);

/// One end of a WebSocket after its handshake (RFC 6455), on wslay, with no socket: bytes in and bytes out.
/// It answers pings and a closing frame by itself.
class WebSocketFrames {
public:
    static constexpr qsizetype message_limit = Response::body_limit;
    static constexpr int normal_closure = 1000;

    enum class Role { Client, Server };
    /// After any but the first, a closing frame has been sent and nothing more is read.
    enum class State { Open, ClosedByPeer, Malformed, TooLarge };
    /// The message is valid during the call, which may send.
    using Receive = std::function<void(std::string_view message, bool is_binary)>;

    WebSocketFrames(Role role, Receive receive);
    ~WebSocketFrames();
    Q_DISABLE_COPY_MOVE(WebSocketFrames)

    State feed(std::string_view bytes);
    void send(std::string_view message, bool is_binary);
    /// Nothing is sent after this.
    void send_close(int code = normal_closure);

    /// The bytes to send. The caller clears them.
    std::string output;

    /// Of the peer's closing frame. One that gives none counts as normal.
    int close_code() const { return close_code_; }
    /// The reason in that frame, or what was malformed.
    const QString& detail() const { return detail_; }

private:
    struct Callbacks;

    void send_frame(std::uint8_t opcode, std::string_view payload);
    void take_data(std::string_view piece, bool is_last);
    void take_control(std::uint8_t opcode);
    void refuse(State state, int code, QString why);

    Role role_;
    State state_ = State::Open;
    Receive receive_;
    wslay_frame_context* context_ = nullptr;
    std::string_view input_;
    /// How much of the frame at hand has been read.
    std::uint64_t frame_read_ = 0;
    bool is_in_frame_ = false;
    bool has_sent_close_ = false;
    /// That of the message under way, or 0.
    std::uint8_t message_opcode_ = 0;
    int close_code_ = normal_closure;
    std::string message_;
    ResponseMemory memory_;
    std::string control_;
    QString detail_;
};

} // namespace kneepoint
