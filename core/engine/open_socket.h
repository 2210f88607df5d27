#pragma once

#include "core/engine/check_outcome.h"
#include "core/net/websocket_connection.h"
#include "core/plan/scope.h"

#include <list>

namespace kneepoint {

class VuDriver;
struct Vu;

/// A WebSocket, with the steps that wait on it. `VuDriver` does its work, in `vu_sockets.cpp`.
struct OpenSocket final : WebSocketConnection::Holder {
    /// A strand whose step has not ended.
    struct Waiter {
        Vu* strand = nullptr;
        /// What comes in this read, or an earlier one, is no reply to what was sent last.
        std::int64_t sent_in_read = -1;
        /// The messages that did not match, and the start of the last.
        int others = 0;
        std::string last_other;
    };
    /// A step that timed out, whose reply must not pass for that of a later step.
    struct Overdue {
        std::size_t step = 0;
        Values values;
    };

    OpenSocket(VuDriver& its_driver, WebSocketConnection& open, std::size_t opening_step)
        : driver(its_driver), connection(&open), step(opening_step) {}

    void message_came(std::string_view message) override;
    void socket_drained() override;
    void socket_ended(const ExchangeResult& ending, const QString& reason) override;

    VuDriver& driver;
    /// Null once it has ended. `loss` then says how, unless all was in order.
    WebSocketConnection* connection;
    CheckOutcome loss;
    std::size_t step;
    std::list<OpenSocket>::iterator place;

    /// The strand that is within its step. Null while it is kept, or closes by itself.
    Vu* strand = nullptr;
    /// While it is kept: for which user, or -1 for any VU.
    std::optional<std::int64_t> kept_for;
    /// An earlier VU has taken it through its `once` steps, which gave `kept_values`.
    bool is_reused = false;
    Values kept_values;
    bool is_closing = false;
    /// Nothing shows yet that the server has read all that was sent.
    bool has_unconfirmed = false;

    std::vector<Waiter> waiters;
    std::vector<Overdue> overdue;
    /// The messages since the last send that no step has taken, for a step that only awaits.
    std::list<std::string> inbox;
    std::size_t inbox_bytes = 0;
    std::int64_t sent_in_read = -1;
};

/// The sockets of one step that no VU holds, for one user or for any VU.
struct KeptSockets {
    std::vector<OpenSocket*> open;
    /// Each fails the next VU, since the one that opened the socket has ended.
    std::vector<Cause> losses;
};

} // namespace kneepoint
