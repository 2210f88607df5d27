#pragma once

#include "core/platform/socket.h"

namespace kneepoint {

/// What the sockets of all real reactors share.
class SystemSocket : public Socket {
public:
    int connect(const QHostAddress& address, quint16 port) final;
    bool was_reset_since_end() const final { return send_error_ != 0 || pending_error() != 0; }
    qint64 acknowledged_bytes() const final;

protected:
    explicit SystemSocket(Owner& owner) : owner_(owner) {}

    /// Has the reactor wait for the outcome of `connect`.
    virtual void await_connection() = 0;
    int pending_error() const;
    /// `error` is that of the last receive, and 0 at the end of the bytes.
    End end_after(int error) const;

    Owner& owner_;
    int descriptor_ = -1;
};

} // namespace kneepoint
