#pragma once

#include "core/base/byte_counts.h"
#include "core/base/time.h"
#include "core/metrics/cause.h"
#include "core/net/idle_closes.h"
#include "core/net/name_lookup.h"
#include "core/net/tls.h"
#include "core/platform/reactor.h"

#include <QHostAddress>

#include <memory>

namespace kneepoint {

class Connection;
class Stream;
struct Endpoint;
struct Message;

/// One request and its response. The sender must not move or destroy it until it has ended or been cancelled.
struct Exchange {
    const Message* message = nullptr;
    /// Gets the response as it arrives.
    Stream* reader = nullptr;
    /// The size to which a growing body is padded.
    std::int64_t body_bytes = 0;
    /// See `IdleCloses`.
    std::size_t kind = 0;

    // This and the following members are set by the connection.
    Connection* connection = nullptr;
    int stream = 0;
    /// How long the exchange waited for its connection's TCP and TLS handshakes.
    Nanos connecting{};
    Nanos securing{};
    Clock::time_point written_at;
    Clock::time_point first_byte_at;
    /// The connection adds to these counts, and never resets them.
    ByteCounts bytes;
};

/// How an exchange ended: with a status, a failure or a drop.
struct ExchangeResult {
    int status = 0;
    int grpc_status = 0;
    std::optional<Cause> failure;
    /// This machine had no port or descriptor for the connection.
    std::optional<Drop> drop;
    Retry retry = Retry::No;
    QString detail;
};

/// One address of an endpoint, with what one thread's connections have learnt there.
struct Route {
    Reactor* reactor = nullptr;
    const Endpoint* endpoint = nullptr;
    /// If this is null, `lookup` finds it.
    QHostAddress address;
    NameLookup lookup;
    TlsTicket tls_ticket;
    /// RFC 9113 advises servers to allow at least this many.
    std::size_t stream_limit = 100;
    IdleCloses idle_closes;
    /// An unused connection that is kept to see whether the server still closes after each response.
    Connection* watched = nullptr;
    int connections = 0;
    /// The server has answered a second request on one connection.
    bool keeps_alive = false;
};

/// A connection along one route, in any protocol. It connects when its first exchange is sent.
class Connection {
public:
    /// Any of these may be called from inside `send`. None may destroy the connection.
    class Listener {
    public:
        virtual void connected(Nanos handshake) = 0;
        virtual void secured(Nanos handshake) = 0;
        /// Whether the connection can take another exchange. Called before the `exchange_ended` that made
        /// room.
        virtual void set_room(Connection& connection, bool has_room) = 0;
        /// The connection will never be used again. Called before `exchange_ended` for its open exchanges.
        virtual void closed(Connection& connection) = 0;
        virtual void exchange_ended(Exchange& exchange, const ExchangeResult& ending) = 0;

    protected:
        ~Listener() = default;
    };

    /// Connections that can take another exchange.
    using IdleList = std::vector<Connection*>;

    explicit Connection(Route& along) : route(along) {}
    virtual ~Connection() = default;

    /// Connects with no exchange, and calls `Listener::set_room` once it can take one.
    virtual void connect_ahead() = 0;

    /// Afterwards an HTTP/1.1 connection counts as full, until it calls `Listener::set_room`.
    virtual void send(Exchange& exchange) = 0;
    /// Abandons the exchange without calling `exchange_ended`.
    virtual void cancel(Exchange& exchange) = 0;
    virtual std::size_t exchanges() const = 0;
    bool is_idle() const { return exchanges() == 0; }

    Route& route;
    // For the pool: the idle list that this connection belongs to, and whether it is on that list now.
    IdleList* idle_list = nullptr;
    bool is_listed = false;
};

std::unique_ptr<Connection> make_http1_connection(Route& route, Connection::Listener& listener);
std::unique_ptr<Connection> make_http2_connection(Route& route, Connection::Listener& listener);

} // namespace kneepoint
