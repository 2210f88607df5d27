#include "tests/support/scripted_server.h"

#include <QRegularExpression>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace kneepoint::test {

bool Peer::read_more() {
    std::array<char, 16384> buffer{};
    const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
    unread_.append(buffer.data(), std::max<ssize_t>(size, 0));
    return size > 0;
}

QByteArray Peer::read_request(bool with_body) {
    while (!unread_.contains("\r\n\r\n")) {
        if (!read_more()) {
            return {};
        }
    }
    qsizetype size = unread_.indexOf("\r\n\r\n") + 4;
    const QByteArray label = "\r\nContent-Length: ";
    if (const qsizetype at = unread_.left(size).indexOf(label); at >= 0 && with_body) {
        size += std::strtoll(unread_.constData() + at + label.size(), nullptr, 10);
    }
    while (unread_.size() < size) {
        if (!read_more()) {
            return {};
        }
    }
    const QByteArray request = unread_.left(size);
    unread_.remove(0, size);
    return request;
}

bool Peer::write(const QByteArray& bytes) const {
    return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == bytes.size();
}

void Peer::wait_for(const QByteArray& bytes) {
    while (!unread_.contains(bytes) && read_more()) {
    }
}

void Peer::wait_for_close() {
    while (read_more()) {
        unread_.clear();
    }
}

bool Peer::has_input_within(std::chrono::milliseconds time) const {
    pollfd input{socket_, POLLIN, 0};
    return poll(&input, 1, static_cast<int>(time.count())) > 0;
}

void Peer::abort() const {
    const linger at_once{1, 0};
    setsockopt(socket_, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

ScriptedServer::ScriptedServer(std::function<void(Peer&)> serve)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* general = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_, general, size) != 0 || listen(listener_, 1024) != 0 ||
        getsockname(listener_, general, &size) != 0) {
        qFatal("The scripted server cannot listen.");
    }
    port_ = ntohs(address.sin_port);
    acceptor_ = std::jthread([this, serve = std::move(serve)] {
        std::vector<std::jthread> peers;
        for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
            peers.emplace_back([client, &serve] {
                const int on = 1;
                setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
                Peer peer(client);
                serve(peer);
                close(client);
            });
        }
    });
}

ScriptedServer::ScriptedServer(const QByteArray& response, bool then_close)
    : ScriptedServer([=](Peer& peer) {
          for (bool open = true; open && !peer.read_request().isEmpty();) {
              open = peer.write(response) && !then_close;
          }
      }) {}

ScriptedServer::~ScriptedServer() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    close(listener_);
}

RecordingServer::RecordingServer(const std::function<QByteArray(const QByteArray&)>& response)
    : server_([this, response](Peer& peer) {
          for (QByteArray request = peer.read_request(); !request.isEmpty(); request = peer.read_request()) {
              {
                  const std::scoped_lock lock(mutex_);
                  requests_ << request;
              }
              peer.write(response(request));
          }
      }) {}

QByteArrayList RecordingServer::requests(const QByteArray& start) const {
    const std::scoped_lock lock(mutex_);
    QByteArrayList found;
    std::ranges::copy_if(requests_, std::back_inserter(found),
                         [&](const QByteArray& each) { return each.startsWith(start); });
    return found;
}

QByteArray respond_with(const QByteArray& body, const QByteArray& headers, int status) {
    return "HTTP/1.1 " + QByteArray::number(status) + " X\r\n" + headers +
           "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
}

} // namespace kneepoint::test
