#include "core/net/socket.h"

#include <QEvent>
#include <QNetworkInterface>

#include <cerrno>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace kneepoint {
namespace {

int pending_error(int descriptor) {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
}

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

bool Socket::Notifier::event(QEvent* event) {
    if (event->type() != QEvent::SockAct) {
        return QSocketNotifier::event(event);
    }
    type() == Read ? socket_.owner_.readable() : socket_.on_writable();
    return true;
}

int Socket::connect(const QHostAddress& address, quint16 port) {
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
    reading_.setSocket(descriptor_);
    writing_.setSocket(descriptor_);
    writing_.setEnabled(true);
    return 0;
}

void Socket::close() {
    if (descriptor_ >= 0) {
        reading_.setEnabled(false);
        writing_.setEnabled(false);
        ::close(std::exchange(descriptor_, -1));
    }
}

void Socket::on_writable() {
    if (is_connected_) {
        unsent_.erase(0, unsent_.size() - write(unsent_).size());
        writing_.setEnabled(!unsent_.empty());
        owner_.writable();
        return;
    }
    const int error = pending_error(descriptor_);
    is_connected_ = error == 0;
    reading_.setEnabled(is_connected_);
    writing_.setEnabled(false);
    owner_.connect_finished(error);
}

std::string_view Socket::receive(std::span<char> buffer) {
    const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), 0);
    if (size > 0) {
        return {buffer.data(), static_cast<std::size_t>(size)};
    }
    if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        // The system reports a reset once, and `send` may have been the one to hear of it.
        end_ = size == 0 && send_error_ != ECONNRESET ? End::Closed : End::Reset;
        reading_.setEnabled(false);
    }
    return {};
}

bool Socket::was_reset_since_end() const {
    return send_error_ != 0 || pending_error(descriptor_) != 0;
}

std::string_view Socket::write(std::string_view bytes) {
    const ssize_t size = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (size >= 0) {
        written_bytes_ += size;
        return bytes.substr(size);
    }
    if (errno == EAGAIN || errno == EINTR) {
        return bytes;
    }
    send_error_ = errno;
    return {};
}

void Socket::send(std::string_view bytes) {
    sent_bytes_ += std::ssize(bytes);
    if (bytes.empty() || !can_send()) {
        return;
    }
    if (const std::string_view rest = unsent_.empty() ? write(bytes) : bytes; !rest.empty()) {
        unsent_ += rest;
        writing_.setEnabled(true);
    }
}

qint64 Socket::acknowledged_bytes() const {
    int unacknowledged = 0;
    ioctl(descriptor_, TIOCOUTQ, &unacknowledged);
    return written_bytes_ - unacknowledged;
}

} // namespace kneepoint
