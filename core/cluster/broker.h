#pragma once

#include "core/base/result.h"

#include <QStringList>

namespace kneepoint {

constexpr const char* nats_token_variable = "KNEEPOINT_NATS_TOKEN";

struct NatsOptions {
    /// `nats://` or `tls://`, with `user:password@` or `token@` if needed. Separate several URLs with commas.
    QString url;
    QString token_file;
    QString credentials_file;
    QString ca_file;
    QString cert_file;
    QString key_file;

    /// The URL with no password or token.
    QString shown_url() const;
    /// From `token_file`, or else from `nats_token_variable`. Empty if there is none.
    Result<QString> token() const;
    /// Fails if the environment variable `name`, which a plan is to read, would give away the token or
    /// password.
    Result<> check_plan_may_read(const QString& name, const QString& value) const;
    /// Whether any of the servers is reached by another address than loopback.
    bool is_remote() const;
    bool uses_tls() const;
};

/// Whether the NATS server at `url` is on this machine and, by its own greeting, out of reach of any other.
bool listens_only_on_loopback(const QString& url);

} // namespace kneepoint
