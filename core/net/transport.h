#pragma once

#include "core/net/connection.h"

#include <QAbstractSocket>

#include <string_view>

namespace kneepoint {

class Http1Parser;

/// One connection's byte stream: TCP, with TLS if the endpoint uses it.
class Transport final : Socket::Owner {
public:
    /// `lost` may be called from inside `open` and `write`. Nothing is called after it, or after `close`.
    class Owner {
    public:
        virtual void opened() = 0;
        /// `bytes` is valid until the owner next writes.
        virtual void received(std::string_view bytes) = 0;
        /// The transport may no longer be congested.
        virtual void drained() = 0;
        virtual void lost(ExchangeResult ending, Closure closure) = 0;

    protected:
        ~Owner() = default;
    };

    Transport(Route& route, Owner& owner, Connection::Listener& listener);
    ~Transport();
    Q_DISABLE_COPY_MOVE(Transport)

    void open();
    bool is_new() const { return state_ == State::New; }
    bool is_open() const { return state_ == State::Open; }
    /// Returns false if already closed.
    bool close();

    void write(std::string_view bytes);
    const Socket& socket() const { return *socket_; }
    void time_next_send() { socket_->time_next_send(); }
    Clock::time_point now() const { return route_.reactor->now(); }
    /// Whether to wait for `drained` before writing more of a large body.
    bool is_congested();

    /// Counts the socket's reads. Bytes that come in one read were all sent before anything that answers
    /// them.
    std::int64_t reads() const { return reads_; }

    /// What ALPN agreed on.
    std::string_view protocol() const { return tls_ ? tls_->protocol() : std::string_view(); }
    /// Records in `exchange` how long it waited for the handshakes, from `since` until it was written.
    void charge(Exchange& exchange, Clock::time_point since) const;

private:
    enum class State { New, Connecting, Tunnelling, Handshaking, Open, Lost, Closed };

    void look_up();
    void connect_to_next();
    void connect_finished(int error) override;
    void received(std::string_view bytes) override;
    void ended(Socket::End end) override;
    void writable() override;
    void on_connected();
    void read_tunnel_response(std::string_view bytes);
    void on_reached();
    void on_open();
    void decrypt();
    void lose(ExchangeResult ending, Closure closure = Closure::Failed);

    Route& route_;
    Owner& owner_;
    Connection::Listener& listener_;
    std::unique_ptr<Socket> socket_ = route_.reactor->make_socket(*this);
    Reactor::Timer timer_{*route_.reactor};
    /// The addresses that are yet to be tried.
    QList<QHostAddress> addresses_;
    std::unique_ptr<TlsSession> tls_;
    std::unique_ptr<Http1Parser> tunnel_response_;
    Clock::time_point began_at_;
    Clock::time_point connected_at_;
    Clock::time_point opened_at_;
    /// Bytes written since the reactor last had a turn.
    qint64 burst_bytes_ = 0;
    std::int64_t reads_ = 0;
    bool resting_ = false;
    State state_ = State::New;
};

} // namespace kneepoint
