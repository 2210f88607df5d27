#include "core/cluster/hosts.h"

#include <QNetworkInterface>
#include <QSysInfo>
#include <QUrl>

namespace kneepoint::cluster {

QStringList own_hosts() {
    QStringList hosts{"localhost", QSysInfo::machineHostName().toLower(), "127.0.0.0/8", "::1"};
    for (QHostAddress address : QNetworkInterface::allAddresses()) {
        address.setScopeId({});
        hosts << address.toString();
    }
    hosts.removeAll(QString());
    hosts.removeDuplicates();
    return hosts;
}

bool is_loopback(const QString& host) {
    return host.toLower() == "localhost" || QHostAddress(host).isLoopback();
}

Result<QString> parse_allowed_host(const QString& text) {
    const QString host = text.trimmed();
    if (host == "*") {
        return host;
    }
    if (const auto [address, bits] = QHostAddress::parseSubnet(host); host.contains('/') && bits >= 0) {
        return address.toString() + '/' + QString::number(bits);
    }
    const QString wildcard = host.startsWith("*.") ? "*." : "";
    QUrl url;
    url.setHost(host.mid(wildcard.size()));
    if (url.host().isEmpty()) {
        return bad_input(
            QObject::tr("\"%1\" is not a host. Give a name, an address, a subnet such as 10.0.0.0/24, "
                        "*.shop.test or *, with no scheme or port.")
                .arg(text));
    }
    return wildcard + url.host();
}

} // namespace kneepoint::cluster
