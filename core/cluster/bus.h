#pragma once

#include "core/base/result.h"
#include "core/base/time.h"

#include <QByteArray>

#include <memory>
#include <vector>

namespace kneepoint {

struct NatsOptions {
    /// `nats://` or `tls://`, with `user:password@` or `token@` if need be. Several have commas between them.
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
    /// In memory, and read by number. Otherwise on disk, until its one follower has taken it.
    bool is_for_secrets;
};

/// A connection to NATS, which mends itself. It keeps libnats in one file. Any thread may send and store.
class Bus {
public:
    /// For `patience`, it waits for a server that is not there yet.
    static Result<std::unique_ptr<Bus>> connect(const NatsOptions& options, Nanos patience = {});
    Bus();
    ~Bus();
    Q_DISABLE_COPY_MOVE(Bus)

    bool is_connected() const;
    /// It has given up, as when its credentials are no longer accepted.
    bool is_closed() const;
    qsizetype max_payload() const;

    /// It may be lost.
    void send(const QByteArray& subject, const QByteArray& data, const QByteArray& reply_to = {});
    Result<> listen(const QByteArray& subject);
    /// A subject that was not used before, and is listened to.
    QByteArray new_inbox();
    /// All that was listened to or followed, waiting at most `patience` for any.
    std::vector<BusMessage> receive(Nanos patience);

    /// Leaves one of that name as it is, so that its owner can tune it.
    Result<> ensure(const Stream& stream);
    /// Gives the message's number once it is stored. A second one with the same `id` is not stored.
    Result<std::uint64_t> store(const QByteArray& subject, const QByteArray& data, const QByteArray& id,
                                Nanos patience);
    Result<QByteArray> fetch(const Stream& stream, std::uint64_t number);
    /// Each stored message arrives at least once, but after a cut maybe out of order.
    Result<> follow(const Stream& stream, const QByteArray& subject, const QByteArray& name);
    void purge(const Stream& stream, const QByteArray& subject);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace kneepoint
