#pragma once

#include <QString>

#include <memory>
#include <optional>

struct evp_pkey_st;

namespace kneepoint::cluster {

/// Encrypts and authenticates messages with AES-256-GCM, so that neither the broker nor its other clients can
/// read or forge them. A sealed message starts with its sender's id, and opens only under its own subject.
class Seal {
public:
    Seal(QByteArray key, const QString& own_id) : key_(std::move(key)), own_id_(own_id.toLatin1()) {}

    static QByteArray random_key();
    /// Who claims to have sealed the message. Only `open` proves it.
    static QString sender_of(const QByteArray& sealed);

    QByteArray close(const QByteArray& subject, const QByteArray& plain) const;
    std::optional<QByteArray> open(const QByteArray& subject, const QByteArray& sealed) const;

private:
    QByteArray key_;
    QByteArray own_id_;
};

/// A new X25519 key pair, of an agent or of a run. The id is the public key, so nobody else can use that id.
class Identity {
public:
    Identity();

    const QString& id() const { return id_; }
    /// The seal that only these two can make. Nothing if `other_id` is no key.
    std::optional<Seal> seal_with(const QString& other_id) const;

private:
    std::shared_ptr<evp_pkey_st> key_;
    QString id_;
};

} // namespace kneepoint::cluster
