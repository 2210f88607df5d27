#pragma once

#include <QByteArrayList>
#include <QString>

#include <chrono>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kneepoint::test {

/// One accepted connection. Its calls block.
class Peer {
public:
    explicit Peer(int socket) : socket_(socket) {}

    /// The next request's head, and its body unless `with_body` is false. Empty once the client has gone.
    QByteArray read_request(bool with_body = true);
    /// False once the client has gone.
    bool write(const QByteArray& bytes) const;
    /// Until these bytes have come, or the client has gone.
    void wait_for(const QByteArray& bytes);
    void wait_for_close();
    /// Whether a byte, or the client's close, comes within this time. It is left unread.
    bool has_input_within(std::chrono::milliseconds time) const;
    /// Has the connection end with a reset.
    void abort() const;
    int socket() const { return socket_; }

private:
    bool read_more();

    int socket_;
    QByteArray unread_;
};

/// A server on loopback that does whatever a test scripts, on a thread for each connection.
class ScriptedServer {
public:
    /// The connection closes when `serve` returns.
    explicit ScriptedServer(std::function<void(Peer&)> serve);
    /// Gives every request the same bytes.
    explicit ScriptedServer(const QByteArray& response, bool then_close = false);
    ~ScriptedServer();
    Q_DISABLE_COPY_MOVE(ScriptedServer)

    QString url(const QString& path = "/") const {
        return QString("http://127.0.0.1:%1%2").arg(port_).arg(path);
    }

private:
    int listener_;
    int port_ = 0;
    std::jthread acceptor_;
};

/// Keeps every request, and responds to each as `response` says.
class RecordingServer {
public:
    explicit RecordingServer(const std::function<QByteArray(const QByteArray& request)>& response);

    QString url(const QString& path = {}) const { return server_.url(path); }
    /// Those that start with `start`.
    QByteArrayList requests(const QByteArray& start = {}) const;

private:
    mutable std::mutex mutex_;
    QByteArrayList requests_;
    ScriptedServer server_;
};

/// Each of `headers` ends with its line break.
QByteArray respond_with(const QByteArray& body, const QByteArray& headers = {}, int status = 200);

inline const QByteArray ok_response = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

} // namespace kneepoint::test
