#pragma once

#include "core/base/time.h"
#include "core/cluster/broker.h"

#include <QByteArray>

#include <memory>
#include <vector>

namespace kneepoint {

struct BusMessage {
    QByteArray subject;
    QByteArray reply_to;
    QByteArray data;
    Clock::time_point received;
};

/// A NATS connection that reconnects by itself, and the only user of libnats. Any thread may send, and
/// check access.
class Bus {
public:
    /// Waits up to `timeout` for a server that is not there yet. It must pass `check_access`.
    static Result<std::unique_ptr<Bus>> connect(const NatsOptions& options, Nanos timeout = {});
    Bus();
    ~Bus();
    Q_DISABLE_COPY_MOVE(Bus)

    /// Fails if the server is on another machine and lets a client in without credentials. For secrets, the
    /// link to it must be TLS too, and a server on this machine must not be open to the network. Waits up to
    /// `timeout` for a server that is away.
    Result<> check_access(Nanos timeout, bool for_secrets) const;
    bool is_connected() const;
    /// The client has stopped reconnecting, as when its credentials are no longer accepted.
    bool is_closed() const;
    qsizetype max_payload() const;

    /// Publishes a message with no guarantee of delivery.
    void send(const QByteArray& subject, const QByteArray& data, const QByteArray& reply_to = {});
    /// Also while NATS is away: it then takes effect on reconnecting.
    Result<> listen(const QByteArray& subject);
    void stop_listening(const QByteArray& subject);
    /// A new, unique reply subject, whose messages arrive through `receive`.
    QByteArray new_inbox();
    /// The messages that have arrived from all subscriptions, waiting at most `timeout` for the first.
    std::vector<BusMessage> receive(Nanos timeout);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace kneepoint
