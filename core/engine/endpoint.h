#pragma once

#include "core/engine/tls.h"

#include <QHostAddress>

#include <atomic>

namespace kneepoint {

/// Set from any thread, or from a signal handler, to ask for an early end.
using StopFlag = std::atomic<bool>;

/// An origin, and how to reach it.
struct Endpoint {
    QString host;
    quint16 port = 0;
    /// Requests go to each in turn.
    QList<QHostAddress> addresses;
    /// Null for plain HTTP.
    TlsContext tls;
    HttpVersion version = HttpVersion::Http1;
    bool resumes_sessions = false;

    bool serves(const QUrl& url) const;
};

/// Reads the TLS files, and blocks while the name is resolved. It sends no request.
Result<Endpoint> prepare_endpoint(const QUrl& url, const Plan& plan, const StopFlag& stop);

/// The hosts of the plan that are not this machine, judged without a lookup.
QStringList remote_hosts(const Plan& plan);

} // namespace kneepoint
