#pragma once

#include "core/net/transport.h"
#include "core/protocols/http/http1_parser.h"
#include "core/protocols/websocket/frames.h"

namespace kneepoint {

/// Its only exchange is the handshake. If that ends with status 101, the connection stays open for a
/// `Holder`.
class WebSocketConnection final : public Connection, Transport::Owner, Stream {
public:
    /// These may send and may `shut`, and `socket_ended` may be called from inside those.
    class Holder {
    public:
        virtual void message_came(std::string_view message) = 0;
        /// The connection may no longer be congested.
        virtual void socket_drained() = 0;
        /// The last call. Without a failure, the server has agreed to a `shut`. `reason` is the server's own.
        virtual void socket_ended(const ExchangeResult& ending, const QString& reason) = 0;

    protected:
        ~Holder() = default;
    };

    WebSocketConnection(Route& along, Listener& listener)
        : Connection(along), listener_(listener), transport_(along, *this, listener) {}

    void connect_ahead() override {}
    void send(Exchange& exchange) override;
    void cancel(Exchange& /*exchange*/) override { abort(); }
    std::size_t exchanges() const override { return 1; }

    /// Call it from within the handshake's `exchange_ended`.
    void hand_to(Holder& holder) { holder_ = &holder; }
    /// Returns the size of its frame.
    std::int64_t send_message(std::string_view message, bool is_binary);
    bool is_congested() { return frames_->output.size() > (64 << 10) || transport_.is_congested(); }
    /// Begins the closing handshake, which fails if it takes longer than `limit`.
    void shut(Nanos limit);
    /// Closes at once, and tells no one.
    void abort();

    /// See `Transport::reads`.
    std::int64_t reads() const { return transport_.reads(); }
    /// Since the last call.
    std::int64_t take_bytes_read() { return std::exchange(bytes_read_, 0); }

private:
    void opened() override;
    void received(std::string_view bytes) override;
    void drained() override;
    void lost(ExchangeResult ending, Closure closure) override;

    void begin(int status, std::string_view line) override { exchange_->reader->begin(status, line); }
    void header(std::string_view name, std::string_view value) override;
    bool data(std::string_view bytes) override { return exchange_->reader->data(bytes); }
    void end() override { exchange_->reader->end(); }

    void read_handshake(std::string_view bytes);
    void read_frames(std::string_view bytes);
    void write_output();
    void close_and_end(const ExchangeResult& ending);
    void tell_end(const ExchangeResult& ending, const QString& reason = {});
    void close();

    Listener& listener_;
    Transport transport_;
    Http1Parser parser_;
    Exchange* exchange_ = nullptr;
    QByteArray key_;
    bool is_accepted_ = false;
    /// Writing would spoil the bytes at hand.
    bool is_reading_ = false;
    bool is_shut_ = false;
    std::optional<WebSocketFrames> frames_;
    Holder* holder_ = nullptr;
    std::int64_t bytes_read_ = 0;
    Reactor::Timer timer_{*route.reactor};
};

} // namespace kneepoint
