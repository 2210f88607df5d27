#include "core/engine/script.h"

#include "core/engine/wait.h"
#include "core/http/http1_request.h"
#include "core/plan/secrets.h"

#include <QHostInfo>
#include <QNetworkInterface>
#include <QNetworkProxy>
#include <QSslSocket>
#include <QTcpSocket>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

Result<QSslConfiguration> tls_configuration(const TlsOptions& options) {
    if (!QSslSocket::supportsSsl()) {
        return cannot_run(QObject::tr("HTTPS needs OpenSSL, which Qt cannot find. Install libssl3."));
    }
    QSslConfiguration configuration = QSslConfiguration::defaultConfiguration();
    configuration.setAllowedNextProtocols({QSslConfiguration::NextProtocolHttp1_1});
    configuration.setPeerVerifyMode(options.insecure ? QSslSocket::VerifyNone : QSslSocket::VerifyPeer);
    if (!options.ca_file.isEmpty()) {
        const QList<QSslCertificate> authorities = QSslCertificate::fromPath(options.ca_file);
        if (authorities.isEmpty()) {
            return bad_input(
                QObject::tr("No certificate can be read from %1. Name a PEM file.").arg(options.ca_file),
                "tls.ca_file");
        }
        configuration.setCaCertificates(authorities);
    }
    return configuration;
}

bool accepts_connections(const QHostAddress& address, quint16 port, const StopFlag& stop) {
    QTcpSocket socket;
    socket.setProxy(QNetworkProxy::NoProxy);
    socket.connectToHost(address, port);
    wait_until([&] { return socket.state() != QAbstractSocket::ConnectingState; }, 2s, stop);
    return socket.state() == QAbstractSocket::ConnectedState;
}

Result<QHostAddress> resolve(const Endpoint& endpoint, const StopFlag& stop) {
    if (const QHostAddress literal(endpoint.host); !literal.isNull()) {
        return literal;
    }
    std::optional<QHostInfo> info;
    QObject receiver;
    const int lookup =
        QHostInfo::lookupHost(endpoint.host, &receiver, [&](const QHostInfo& found) { info = found; });
    if (!wait_until([&] { return info.has_value(); }, 30s, stop)) {
        QHostInfo::abortHostLookup(lookup);
    }
    const QList<QHostAddress> addresses = info ? info->addresses() : QList<QHostAddress>();
    if (addresses.isEmpty()) {
        return cannot_run(
            QObject::tr("The host \"%1\" cannot be found. Check its spelling, and this machine's DNS.")
                .arg(endpoint.host));
    }
    // `localhost` often gives ::1 first, where a server on IPv4 does not listen.
    if (addresses.size() > 1) {
        for (const QHostAddress& address : addresses) {
            if (accepts_connections(address, endpoint.port, stop)) {
                return address;
            }
        }
    }
    return addresses.first();
}

GrowingBody growing(const QString& body) {
    constexpr qsizetype filler_bytes = 128 << 10;
    // Spaces after the text leave JSON and XML valid.
    const char filler = body.isEmpty() || body.contains(filler_mark) ? 'x' : ' ';
    return {body.section(filler_mark, 0, 0).toUtf8(),
            body.section(filler_mark, 1).remove(filler_mark).toUtf8(), QByteArray(filler_bytes, filler)};
}

Result<Step> build_step(const Request& request, const QUrl& url, const Plan& plan,
                        const QProcessEnvironment& environment) {
    std::vector<Header> headers;
    bool closes = !plan.keep_alive;
    for (const Header& given : request.headers) {
        const auto header = with_secrets(given, environment);
        if (!header) {
            return failure_of(header);
        }
        if (header->is("Connection") && (closes || header->value.contains("close", Qt::CaseInsensitive))) {
            closes = true;
        } else {
            headers.push_back(*header);
        }
    }
    if (closes) {
        headers.push_back({"Connection", "close"});
    }
    static const QStringList idempotent{"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    const bool grows = plan.body_bytes && takes_body(request);
    return Step{.request = grows ? http1_head_start(request.method, url, headers)
                                 : http1_request(request.method, url, headers,
                                                 QString(request.body).remove(filler_mark).toUtf8()),
                .growing_body = grows ? std::optional(growing(request.body)) : std::nullopt,
                .is_head = request.method == "HEAD",
                .is_idempotent = idempotent.contains(request.method),
                .closes_connection = closes};
}

Result<std::size_t> find_or_add_endpoint(std::vector<Endpoint>& endpoints, const QUrl& url,
                                         const TlsOptions& options, const StopFlag& stop) {
    const bool secure = url.scheme() == "https";
    Endpoint endpoint{url.host(QUrl::FullyEncoded), static_cast<quint16>(url.port(secure ? 443 : 80))};
    const auto known = std::ranges::find_if(endpoints, [&](const Endpoint& other) {
        return other.host == endpoint.host && other.port == endpoint.port && other.tls.has_value() == secure;
    });
    if (known != endpoints.end()) {
        return known - endpoints.begin();
    }
    if (secure) {
        const auto tls = tls_configuration(options);
        if (!tls) {
            return failure_of(tls);
        }
        endpoint.tls = *tls;
    }
    return resolve(endpoint, stop).map([&](const QHostAddress& address) {
        endpoint.address = address;
        endpoints.push_back(endpoint);
        return endpoints.size() - 1;
    });
}

} // namespace

Result<Script> prepare_script(const Plan& plan, const QProcessEnvironment& environment,
                              const StopFlag& stop) {
    if (const auto checked = check_settings(plan); !checked) {
        return failure_of(checked);
    }
    // Sockets and lookups on a thread that Qt did not start get no events until it has had a loop.
    const QEventLoop gives_this_thread_events;
    Script script{.timeout = from_seconds(plan.timeout_s), .body_bytes = plan.body_bytes};
    for (std::size_t i = 0; i < plan.requests.size(); ++i) {
        const QUrl url = *parse_url(plan.requests[i].url);
        auto step = build_step(plan.requests[i], url, plan, environment);
        if (!step) {
            return bad_input(step.error().message, request_field(i, "headers"));
        }
        auto endpoint = find_or_add_endpoint(script.endpoints, url, plan.tls, stop);
        if (!endpoint) {
            if (endpoint.error().field.isEmpty()) {
                endpoint.error().field = request_field(i, "url");
            }
            return failure_of(endpoint);
        }
        step->endpoint = *endpoint;
        script.steps.push_back(std::move(*step));
    }
    return script;
}

QStringList remote_hosts(const Plan& plan) {
    QStringList hosts;
    for (const Request& request : plan.requests) {
        const QString host = parse_url(request.url).value_or(QUrl()).host();
        const QHostAddress address(host);
        const bool local = host == "localhost" || address.isLoopback() ||
                           (!address.isNull() && QNetworkInterface::allAddresses().contains(address));
        if (!local && !hosts.contains(host)) {
            hosts.append(host);
        }
    }
    return hosts;
}

} // namespace kneepoint
