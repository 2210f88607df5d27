#include "core/engine/endpoint.h"

#include "core/engine/wait.h"

#include <QFile>
#include <QHostInfo>
#include <QNetworkInterface>
#include <QNetworkProxy>
#include <QSslKey>
#include <QSslSocket>

#include <deque>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

quint16 port_of(const QUrl& url) {
    return static_cast<quint16>(url.port(url.scheme() == "https" ? 443 : 80));
}

QByteArray pem_in(const QString& path) {
    constexpr qint64 largest = 16 << 20;
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.read(largest) : QByteArray();
}

Result<QList<QSslCertificate>> certificates_in(const QString& path, const char* field) {
    const QList<QSslCertificate> found = QSslCertificate::fromData(pem_in(path));
    if (found.isEmpty()) {
        return bad_input(QObject::tr("No certificate can be read from %1. Name a PEM file.").arg(path),
                         field);
    }
    return found;
}

Result<QSslKey> key_in(const QString& path) {
    for (const QSsl::KeyAlgorithm algorithm : {QSsl::Rsa, QSsl::Ec}) {
        if (const QSslKey key(pem_in(path), algorithm); !key.isNull()) {
            return key;
        }
    }
    return bad_input(
        QObject::tr(
            "No private key can be read from %1. Name a PEM file with an RSA or EC key and no passphrase.")
            .arg(path),
        "tls.key_file");
}

Result<QSslConfiguration> tls_configuration(const TlsOptions& options, const Endpoint& endpoint) {
    if (!QSslSocket::supportsSsl()) {
        return cannot_run(QObject::tr("HTTPS needs OpenSSL, which Qt cannot find. Install libssl3."));
    }
    QSslConfiguration configuration = QSslConfiguration::defaultConfiguration();
    configuration.setAllowedNextProtocols({endpoint.version == HttpVersion::Http2
                                               ? QSslConfiguration::ALPNProtocolHTTP2
                                               : QSslConfiguration::NextProtocolHttp1_1});
    configuration.setPeerVerifyMode(options.insecure ? QSslSocket::VerifyNone : QSslSocket::VerifyPeer);
    configuration.setSslOption(QSsl::SslOptionDisableSessionPersistence, !endpoint.resumes_sessions);
    Result<> read;
    if (!options.ca_file.isEmpty()) {
        read = certificates_in(options.ca_file, "tls.ca_file").map([&](const auto& authorities) {
            configuration.setCaCertificates(authorities);
        });
    } else if (options.insecure) {
        // Qt would load all of the system's for every connection.
        configuration.setCaCertificates({});
    }
    if (read && !options.cert_file.isEmpty()) {
        read = certificates_in(options.cert_file, "tls.cert_file")
                   .map([&](const auto& chain) { configuration.setLocalCertificateChain(chain); })
                   .and_then([&] {
                       return key_in(options.key_file.isEmpty() ? options.cert_file : options.key_file);
                   })
                   .map([&](const QSslKey& key) { configuration.setPrivateKey(key); });
    }
    return read.map([&] { return configuration; });
}

/// `localhost` often gives ::1 too, where a server on IPv4 does not listen.
QList<QHostAddress> those_that_accept(const QList<QHostAddress>& addresses, quint16 port,
                                      const StopFlag& stop) {
    std::deque<QTcpSocket> sockets;
    for (const QHostAddress& address : addresses) {
        sockets.emplace_back().setProxy(QNetworkProxy::NoProxy);
        sockets.back().connectToHost(address, port);
    }
    wait_until(
        [&] {
            return std::ranges::count(sockets, QAbstractSocket::ConnectingState, &QTcpSocket::state) == 0;
        },
        2s, stop);
    QList<QHostAddress> accepting;
    for (qsizetype i = 0; i < addresses.size(); ++i) {
        if (sockets[i].state() == QAbstractSocket::ConnectedState) {
            accepting << addresses[i];
        }
    }
    return accepting.isEmpty() ? addresses.first(1) : accepting;
}

/// What the plan or the URL says, with no lookup.
QList<QHostAddress> given_addresses(const QUrl& url, const Plan& plan) {
    QList<QHostAddress> addresses;
    const auto named = plan.resolve.find(url.host());
    for (const QString& text : named == plan.resolve.end() ? QStringList(url.host()) : named->second) {
        if (const QHostAddress address(text); !address.isNull()) {
            addresses << address;
        }
    }
    return addresses;
}

Result<QList<QHostAddress>> look_up(const Endpoint& endpoint, const StopFlag& stop) {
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
    return addresses.size() == 1 ? addresses : those_that_accept(addresses, endpoint.port, stop);
}

} // namespace

bool Endpoint::serves(const QUrl& url) const {
    return host == url.host(QUrl::FullyEncoded) && port == port_of(url) &&
           tls.has_value() == (url.scheme() == "https");
}

Result<Endpoint> prepare_endpoint(const QUrl& url, const Plan& plan, const StopFlag& stop) {
    Endpoint endpoint{.host = url.host(QUrl::FullyEncoded),
                      .port = port_of(url),
                      .addresses = given_addresses(url, plan),
                      .version = plan.http,
                      // A new visitor has no session to resume.
                      .resumes_sessions = plan.tls.session_reuse && !plan.connection_per_vu};
    if (url.scheme() == "https") {
        const auto tls = tls_configuration(plan.tls, endpoint);
        if (!tls) {
            return failure_of(tls);
        }
        endpoint.tls = *tls;
    }
    return (endpoint.addresses.isEmpty() ? look_up(endpoint, stop) : endpoint.addresses)
        .map([&](const auto& addresses) {
            endpoint.addresses = addresses;
            return endpoint;
        });
}

QStringList remote_hosts(const Plan& plan) {
    QStringList hosts;
    for (const Request& request : plan.requests) {
        const QUrl url = parse_url(request.url).value_or(QUrl());
        const QList<QHostAddress> addresses = given_addresses(url, plan);
        if (addresses.isEmpty() && url.host() != "localhost") {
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
