#include "core/engine/endpoint.h"

#include "core/engine/wait.h"

#include <QHostInfo>
#include <QNetworkInterface>
#include <QNetworkProxy>
#include <QTcpSocket>

#include <deque>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

quint16 port_of(const QUrl& url) {
    return static_cast<quint16>(url.port(url.scheme() == "https" ? 443 : 80));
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
           (tls != nullptr) == (url.scheme() == "https");
}

Result<Endpoint> prepare_endpoint(const QUrl& url, const Plan& plan, const StopFlag& stop) {
    Endpoint endpoint{.host = url.host(QUrl::FullyEncoded),
                      .port = port_of(url),
                      .addresses = given_addresses(url, plan),
                      .version = plan.http,
                      // A new visitor has no session to resume.
                      .resumes_sessions = plan.tls.session_reuse && !plan.connection_per_vu};
    if (url.scheme() == "https") {
        const auto tls = make_tls_context(plan.tls, plan.http);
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
