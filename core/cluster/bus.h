#pragma once

#include "core/base/result.h"
#include "core/base/time.h"

#include <QByteArray>

#include <memory>
#include <vector>

namespace kneepoint {

struct NatsOptions {
    /// `nats://` or `tls://`, with `user:password@` or `token@` if needed. Separate several URLs with commas.
    QString url;
    QString credentials_file;
    QString ca_file;
    QString cert_file;
    QString key_file;

    /// The URL with no password or token.
    QString shown_url() const;
};

struct BusMessage {
    QByteArray subject;
    QByteArray reply_to;
    QByteArray data;
    Clock::time_point received;
};

/// A JetStream stream.
struct Stream {
    const char* name;
    const char* subjects;
    /// If true, messages stay in memory and are fetched by sequence number. If false, they stay on disk until
    /// the stream's one consumer has taken them.
    bool in_memory;
};

/// A NATS connection that reconnects by itself, and the only user of libnats. Any thread may send and store.
class Bus {
public:
    /// Waits up to `timeout` for a server that is not there yet.
    static Result<std::unique_ptr<Bus>> connect(const NatsOptions& options, Nanos timeout = {});
    Bus();
    ~Bus();
    Q_DISABLE_COPY_MOVE(Bus)

    bool is_connected() const;
    /// The client has stopped reconnecting, as when its credentials are no longer accepted.
    bool is_closed() const;
    qsizetype max_payload() const;

    /// Publishes a message with no guarantee of delivery.
    void send(const QByteArray& subject, const QByteArray& data, const QByteArray& reply_to = {});
    Result<> listen(const QByteArray& subject);
    /// A new, unique reply subject, whose messages arrive through `receive`.
    QByteArray new_inbox();
    /// The messages that have arrived from all subscriptions, waiting at most `timeout` for the first.
    std::vector<BusMessage> receive(Nanos timeout);

    /// Creates the stream. An existing one of that name is left as it is, so that its owner can tune it.
    Result<> ensure(const Stream& stream);
    /// Returns the message's sequence number once it is stored. A second message with the same `id` is not
    /// stored.
    Result<std::uint64_t> store(const QByteArray& subject, const QByteArray& data, const QByteArray& id,
                                Nanos timeout);
    Result<QByteArray> fetch(const Stream& stream, std::uint64_t number);
    /// Subscribes to a stream. Each message arrives at least once, but maybe out of order after a
    /// reconnection.
    Result<> follow(const Stream& stream, const QByteArray& subject, const QByteArray& name);
    void purge(const Stream& stream, const QByteArray& subject);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace kneepoint
