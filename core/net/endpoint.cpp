#include "core/net/endpoint.h"

#include "core/plan/secrets.h"
#include "core/plan/tree.h"

#include <QNetworkInterface>
#include <QRegularExpression>

namespace kneepoint {
namespace {

bool is_allowed(const QString& host, const QString& allowed) {
    if (const auto subnet = QHostAddress::parseSubnet(allowed);
        allowed.contains('/') || !QHostAddress(allowed).isNull()) {
        return QHostAddress(host).isInSubnet(subnet);
    }
    return allowed == "*" || host.compare(allowed, Qt::CaseInsensitive) == 0 ||
           (allowed.startsWith("*.") && host.endsWith(allowed.mid(1), Qt::CaseInsensitive) &&
            QHostAddress(host).isNull());
}

/// The addresses that the plan's `resolve` or the URL itself gives, without a DNS lookup.
QList<QHostAddress> given_addresses(const QUrl& url, const std::map<QString, QStringList>& resolve) {
    QList<QHostAddress> addresses;
    const auto named = resolve.find(url.host());
    for (const QString& text : named == resolve.end() ? QStringList(url.host()) : named->second) {
        if (const QHostAddress address(text); !address.isNull()) {
            addresses << address;
        }
    }
    return addresses;
}

Result<QUrl> proxy_of(const Plan& plan, const Scope& scope) {
    const auto text = TextTemplate::compile(plan.proxy.trimmed(), Syntax::Plain, scope);
    if (!text || text->start().isEmpty()) {
        return text ? Result<QUrl>() : bad_input(text.error().message, "proxy");
    }
    const QUrl url(text->start().contains("://") ? text->start() : "http://" + text->start());
    if (!url.isValid() || url.scheme() != "http" || url.host().isEmpty()) {
        return bad_input(QObject::tr("This is not an HTTP proxy. Write it as http://host:3128, or with "
                                     "user:password@ before the host."),
                         "proxy");
    }
    return url;
}

QString proxy_authorization(const QUrl& proxy) {
    return proxy.userInfo().isEmpty()
               ? QString()
               : "Basic " + (proxy.userName() + ':' + proxy.password()).toUtf8().toBase64();
}

} // namespace

bool Endpoint::serves(const QUrl& url, Protocol wanted) const {
    return protocol == wanted && host == url.host(QUrl::FullyEncoded) && port == port_of(url) &&
           (tls != nullptr) == (url.scheme() == "https");
}

QByteArray Endpoint::tunnel_request() const {
    if (proxy.isEmpty() || framing.absolute_form) {
        return {};
    }
    const QString authority = (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(port);
    const QString credentials = proxy_authorization(proxy);
    return ("CONNECT " + authority + " HTTP/1.1\r\nHost: " + authority +
            (credentials.isEmpty() ? "" : "\r\nProxy-Authorization: " + credentials) + "\r\n\r\n")
        .toLatin1();
}

Result<EndpointMaker> EndpointMaker::of(const Plan& plan, const Scope& scope,
                                        const QStringList& allowed_hosts) {
    return proxy_of(plan, scope).map([&](const QUrl& proxy) {
        EndpointMaker maker;
        // With a connection per VU, each VU acts as a new visitor, who has no TLS session to resume.
        maker.pattern_ = {.version = plan.http,
                          .resumes_sessions = plan.tls.session_reuse && !plan.connection_per_vu,
                          .proxy = proxy};
        maker.tls_ = plan.tls;
        maker.allowed_hosts_ = allowed_hosts;
        maker.resolve_ = plan.resolve;
        maker.variables_ = variables_of(plan);
        maker.shown_proxy_ = host_as_written(plan.proxy, variables_of(plan)).value_or(proxy.host());
        return maker;
    });
}

std::optional<QString> EndpointMaker::forbidden_host(const QUrl& url) const {
    const QUrl& next = pattern_.proxy.isEmpty() ? url : pattern_.proxy;
    QStringList hosts{url.host(), next.host()};
    std::ranges::transform(given_addresses(next, resolve_), std::back_inserter(hosts),
                           &QHostAddress::toString);
    hosts.removeIf([&](const QString& host) {
        return allowed_hosts_.isEmpty() || std::ranges::any_of(allowed_hosts_, [&](const QString& each) {
                   return is_allowed(host, each);
               });
    });
    return hosts.isEmpty() ? std::nullopt : std::optional(hosts.first());
}

HttpVersion EndpointMaker::version_for(Protocol protocol) const {
    return protocol == Protocol::Http   ? pattern_.version
           : protocol == Protocol::Grpc ? HttpVersion::Http2
                                        : HttpVersion::Http1;
}

Endpoint EndpointMaker::make(const QUrl& url, Protocol protocol) const {
    Endpoint endpoint = pattern_;
    endpoint.protocol = protocol;
    endpoint.version = version_for(protocol);
    endpoint.host = url.host(QUrl::FullyEncoded);
    endpoint.port = port_of(url);
    endpoint.tls = url.scheme() == "https" ? contexts_.at(endpoint.version) : nullptr;
    const bool is_forwarded = !endpoint.proxy.isEmpty() && !endpoint.tls &&
                              endpoint.version == HttpVersion::Http1 && protocol == Protocol::Http;
    endpoint.framing = {endpoint.version, is_forwarded,
                        is_forwarded ? proxy_authorization(endpoint.proxy).toStdString() : ""};
    QList<QHostAddress> given = given_addresses(endpoint.proxy.isEmpty() ? url : endpoint.proxy, resolve_);
    given.resize(std::max<qsizetype>(1, given.size()));
    endpoint.addresses = std::make_shared<HostAddresses>(given);
    return endpoint;
}

Result<Endpoint> EndpointMaker::prepare(const QUrl& url, const Request& request, const StopFlag& stop) {
    const QString shown = host_as_written(origin_of(request), variables_).value_or(url.host());
    if (const auto host = forbidden_host(url)) {
        return cannot_run(QObject::tr("This agent may send only to %1, and this would go to %2. Name it with "
                                      "--allow-host on the agent.")
                              .arg(allowed_hosts_.join(", "), host == url.host()              ? shown
                                                              : host == pattern_.proxy.host() ? shown_proxy_
                                                                                              : *host));
    }
    if (const HttpVersion version = version_for(request.protocol);
        url.scheme() == "https" && !contexts_.contains(version)) {
        const auto tls = make_tls_context(tls_, version);
        if (!tls) {
            return failure_of(tls);
        }
        contexts_[version] = *tls;
    }
    Endpoint endpoint = make(url, request.protocol);
    endpoint.shown_host = shown;
    if (!endpoint.addresses->current().first().isNull()) {
        return endpoint;
    }
    return HostAddresses::look_up(endpoint.next_host(), endpoint.next_port(),
                                  endpoint.proxy.isEmpty() ? shown : shown_proxy_, stop)
        .map([&](const auto& addresses) {
            endpoint.addresses = addresses;
            return endpoint;
        });
}

Result<EndpointMaker> EndpointMaker::for_other_origins() const {
    return make_tls_context({tls_.ca_file, tls_.insecure}, HttpVersion::Http1)
        .map([&](const TlsContext& tls) {
            EndpointMaker maker = *this;
            maker.contexts_ = {{HttpVersion::Http1, tls}};
            maker.pattern_.version = HttpVersion::Http1;
            return maker;
        });
}

QStringList remote_hosts(const Plan& plan, const QProcessEnvironment& environment) {
    const Scope scope = scope_of(variables_of(plan), environment).value_or(Scope{&environment});
    const QUrl proxy = proxy_of(plan, scope).value_or(QUrl());
    QList<QUrl> urls = proxy.isEmpty() ? QList<QUrl>() : QList<QUrl>{proxy};
    for (const Node* step : all_requests(plan)) {
        // Only the origin counts, and what follows it may use values that are not known here.
        urls << TextTemplate::compile(origin_of(step->request()), Syntax::Url, scope)
                    .and_then([&](const TextTemplate& text) {
                        return parse_url(as_http(text.start(), step->request().protocol));
                    })
                    .value_or(QUrl());
    }
    QStringList hosts;
    for (const QUrl& url : urls) {
        // A proxy looks the name up itself.
        const QList<QHostAddress> addresses =
            given_addresses(url, proxy.isEmpty() || url == proxy ? plan.resolve : decltype(plan.resolve)());
        if (addresses.isEmpty() && url.host() != "localhost" && !url.host().isEmpty()) {
            hosts << url.host();
        }
        for (const QHostAddress& address : addresses) {
            if (!address.isLoopback() && !QNetworkInterface::allAddresses().contains(address)) {
                hosts << address.toString();
            }
        }
    }
    hosts.removeDuplicates();
    return hosts;
}

} // namespace kneepoint
