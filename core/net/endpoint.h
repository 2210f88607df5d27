#pragma once

#include "core/base/stop_flag.h"
#include "core/net/tls.h"
#include "core/plan/text_template.h"
#include "core/protocols/http/message.h"

#include <QHostAddress>

namespace kneepoint {

/// An origin, and how to reach it.
struct Endpoint {
    QString host;
    quint16 port = 0;
    /// Requests go to each in turn. A null one has its name looked up as it connects.
    QList<QHostAddress> addresses;
    /// Null for plain HTTP.
    TlsContext tls;
    HttpVersion version = HttpVersion::Http1;
    bool resumes_sessions = false;
    /// Empty for none. The addresses are then the proxy's.
    QUrl proxy;

    bool serves(const QUrl& url) const;
    QString next_host() const { return proxy.isEmpty() ? host : proxy.host(QUrl::FullyEncoded); }
    quint16 next_port() const { return proxy.isEmpty() ? port : static_cast<quint16>(proxy.port(80)); }
    /// Empty unless the proxy must be asked for a tunnel.
    QByteArray tunnel_request() const;
    Message message_for(MessageParts parts) const;
};

class EndpointMaker {
public:
    static Result<EndpointMaker> of(const Plan& plan, const Scope& scope, const QStringList& allowed_hosts);

    /// The first that is not allowed, of the host, the proxy and the addresses that the plan gives for them.
    std::optional<QString> forbidden_host(const QUrl& url) const;

    /// Reads the TLS files, and blocks while the name is resolved. It sends no request.
    Result<Endpoint> prepare(const QUrl& url, const StopFlag& stop);

    /// For origins that the plan does not name. They get HTTP/1.1, and no client certificate.
    Result<EndpointMaker> for_other_origins() const;
    /// At once. Only for the maker above.
    Endpoint make(const QUrl& url) const;

private:
    Endpoint pattern_;
    TlsOptions tls_;
    /// Empty for any.
    QStringList allowed_hosts_;
    std::map<QString, QStringList> resolve_;
};

/// The hosts of the plan that are not this machine, judged without a lookup.
QStringList remote_hosts(const Plan& plan, const QProcessEnvironment& environment);

} // namespace kneepoint
