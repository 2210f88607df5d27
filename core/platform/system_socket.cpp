#include "core/platform/system_socket.h"

#include <QNetworkInterface>

#include <cerrno>
#include <cstring>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace kneepoint {
namespace {

int start_connecting(int descriptor, const QHostAddress& address, quint16 port) {
    if (address.protocol() == QAbstractSocket::IPv4Protocol) {
        const sockaddr_in peer{
            .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(address.toIPv4Address())}};
        return ::connect(descriptor, reinterpret_cast<const sockaddr*>(&peer), sizeof peer);
    }
    sockaddr_in6 peer{.sin6_family = AF_INET6, .sin6_port = htons(port)};
    const Q_IPV6ADDR bytes = address.toIPv6Address();
    std::memcpy(&peer.sin6_addr, &bytes, sizeof bytes);
    peer.sin6_scope_id = QNetworkInterface::interfaceIndexFromName(address.scopeId());
    return ::connect(descriptor, reinterpret_cast<const sockaddr*>(&peer), sizeof peer);
}

} // namespace

int SystemSocket::connect(const QHostAddress& address, quint16 port) {
    close();
    const int family = address.protocol() == QAbstractSocket::IPv4Protocol ? AF_INET : AF_INET6;
    descriptor_ = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor_ < 0) {
        return errno;
    }
    const int on = 1;
    const linger at_once{1, 0};
    setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    if (start_connecting(descriptor_, address, port) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    await_connection();
    return 0;
}

qint64 SystemSocket::acknowledged_bytes() const {
    int unacknowledged = 0;
    ioctl(descriptor_, TIOCOUTQ, &unacknowledged);
    return written_bytes_ - unacknowledged;
}

int SystemSocket::pending_error() const {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
}

Socket::End SystemSocket::end_after(int error) const {
    // The system reports a reset once, and a send may have been the one to hear of it.
    return error == 0 && send_error_ != ECONNRESET ? End::Closed : End::Reset;
}

} // namespace kneepoint
