#pragma once

#include "core/base/time.h"

#include <QHostAddress>

#include <string_view>

namespace kneepoint {

/// A TCP socket that never blocks. It tells a reset from an orderly close, and knows how much of what it sent
/// has reached the peer.
class Socket {
public:
    enum class End { Closed, Reset };

    /// These are called from `Reactor::run_once`, and never after `close`. None may destroy a socket.
    class Owner {
    public:
        /// `error` is an errno value, or 0.
        virtual void connect_finished(int error) = 0;
        virtual void received(std::string_view bytes) = 0;
        /// Nothing more will be received.
        virtual void ended(End end) = 0;
        /// The socket may no longer be backlogged.
        virtual void writable() = 0;

    protected:
        ~Owner() = default;
    };

    Socket() = default;
    virtual ~Socket() = default;
    Q_DISABLE_COPY_MOVE(Socket)

    /// Returns an errno value, or 0 if `connect_finished` will follow.
    virtual int connect(const QHostAddress& address, quint16 port) = 0;
    /// A socket that we connected closes with a reset, which frees its port at once and not after a minute.
    virtual void close() = 0;
    /// Whether the peer has sent a reset after closing, as it does if it left bytes unread.
    virtual bool was_reset_since_end() const = 0;

    /// Keeps what the system does not take at once. A failure shows as the end of what is received, so that a
    /// response that came before it is not lost.
    void send(std::string_view bytes) {
        sent_bytes_ += std::ssize(bytes);
        if (!bytes.empty() && can_send()) {
            transmit(bytes);
        }
    }
    bool can_send() const { return send_error_ == 0; }
    /// All that `send` was given.
    qint64 sent_bytes() const { return sent_bytes_; }
    /// How many of those the system has yet to take.
    qint64 unsent_bytes() const { return sent_bytes_ - written_bytes_; }
    /// Whether to wait for `writable` before sending more.
    bool is_backlogged() const { return unsent_bytes() > (64 << 10); }
    /// How many the peer's system has acknowledged. Where our system does not tell, all that it took.
    virtual qint64 acknowledged_bytes() const = 0;

    /// Has a reactor that sends in batches note when the next bytes leave.
    void time_next_send() { is_timing_ = true; }
    Clock::time_point departed_at() const { return departed_at_; }

protected:
    virtual void transmit(std::string_view bytes) = 0;

    qint64 written_bytes_ = 0;
    int send_error_ = 0;
    bool is_timing_ = false;
    Clock::time_point departed_at_;

private:
    qint64 sent_bytes_ = 0;
};

} // namespace kneepoint
