#pragma once

#include "core/base/stop_flag.h"
#include "core/net/host_addresses.h"
#include "core/net/tls.h"
#include "core/plan/text_template.h"
#include "core/protocols/http/message.h"

#include <QHostAddress>

namespace kneepoint {

/// An origin, and how to reach it.
struct Endpoint {
    QString host;
    quint16 port = 0;
    /// Used round robin. A null address means that the host name is looked up on connecting.
    std::shared_ptr<HostAddresses> addresses;
    /// Null for plain HTTP.
    TlsContext tls;
    HttpVersion version = HttpVersion::Http1;
    bool resumes_sessions = false;
    /// Empty for no proxy. With a proxy, `addresses` are the proxy's.
    QUrl proxy;
    /// What messages call the host, if not `host`: one from an environment value is shown as the plan wrote
    /// it.
    QString shown_host;
    Framing framing;
    /// Each protocol has connections of its own.
    Protocol protocol = Protocol::Http;

    bool serves(const QUrl& url, Protocol wanted = Protocol::Http) const;
    QString next_host() const { return proxy.isEmpty() ? host : proxy.host(QUrl::FullyEncoded); }
    quint16 next_port() const { return proxy.isEmpty() ? port : static_cast<quint16>(proxy.port(80)); }
    /// The CONNECT request for the proxy. Empty if no tunnel is needed.
    QByteArray tunnel_request() const;
};

class EndpointMaker {
public:
    static Result<EndpointMaker> of(const Plan& plan, const Scope& scope, const QStringList& allowed_hosts);

    /// The first host that is not allowed, among the URL's, the proxy's and the addresses that the plan gives
    /// for them.
    std::optional<QString> forbidden_host(const QUrl& url) const;

    /// Reads the TLS files, and blocks while the name is resolved. It sends no request.
    Result<Endpoint> prepare(const QUrl& url, const Request& request, const StopFlag& stop);

    /// A maker for origins that the plan does not name. They get HTTP/1.1, and no client certificate.
    Result<EndpointMaker> for_other_origins() const;
    /// Like `prepare`, but never blocks. Only for a maker from `for_other_origins`.
    Endpoint make(const QUrl& url, Protocol protocol = Protocol::Http) const;

private:
    HttpVersion version_for(Protocol protocol) const;

    Endpoint pattern_;
    /// A context offers one version.
    std::map<HttpVersion, TlsContext> contexts_;
    TlsOptions tls_;
    /// Names, addresses, subnets and wildcards. Empty allows any host.
    QStringList allowed_hosts_;
    Value::Object variables_;
    QString shown_proxy_;
    std::map<QString, QStringList> resolve_;
};

/// The plan's hosts other than this machine, determined without a DNS lookup.
QStringList remote_hosts(const Plan& plan, const QProcessEnvironment& environment);

} // namespace kneepoint
