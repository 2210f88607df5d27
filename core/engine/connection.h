#pragma once

#include "core/base/time.h"
#include "core/metrics/cause.h"

#include <memory>

namespace kneepoint {

class Connection;
struct AnswerCopy;
struct Endpoint;
struct Step;

/// One request and its answer. The sender keeps it in place until it has ended or been cancelled.
struct Exchange {
    const Step* step = nullptr;
    /// Where to keep the answer, if it is wanted.
    AnswerCopy* copy = nullptr;

    /// The size to which a growing body is padded.
    std::int64_t body_bytes = 0;

    // Set by the connection.
    Connection* connection = nullptr;
    Clock::time_point written_at;
};

/// How an exchange ended: with a status, a failure or a drop.
struct Ending {
    int status = 0;
    std::optional<Cause> failure;
    /// This machine had no port or descriptor for the connection.
    std::optional<Drop> drop;
    /// A reused connection closed before any byte of the answer (RFC 9112, 9.3.1).
    bool connection_was_stale = false;
    QString detail;
};

/// A connection to one endpoint, whatever its protocol. It connects with its first exchange.
class Connection {
public:
    /// Any of these may be called from inside `send`. None may destroy the connection.
    class Listener {
    public:
        virtual void connected(Nanos handshake) = 0;
        /// It can take another exchange. Called before the `exchange_ended` that made room.
        virtual void has_room(Connection& connection) = 0;
        /// It will never be used again. Called before the `exchange_ended` of those that it carried.
        virtual void closed(Connection& connection) = 0;
        virtual void exchange_ended(Exchange& exchange, const Ending& ending) = 0;

    protected:
        ~Listener() = default;
    };

    virtual ~Connection() = default;

    virtual void send(Exchange& exchange) = 0;
    /// Gives the exchange up, with no call to `exchange_ended`.
    virtual void cancel(Exchange& exchange) = 0;
};

std::unique_ptr<Connection> make_http1_connection(const Endpoint& endpoint, Connection::Listener& listener);

} // namespace kneepoint
