#pragma once

#include "core/base/result.h"
#include "core/base/stop_flag.h"
#include "core/platform/reactor.h"

#include <QHostAddress>

#include <functional>
#include <memory>
#include <thread>

namespace kneepoint {

struct ServedRequest {
    /// Without the query.
    QByteArray path;
    std::int64_t body_bytes = 0;

    /// Returns false once the client has gone.
    using Write = std::function<bool(const QByteArray& events, bool is_last)>;
    /// Responds with server-sent events, in place of `Respond`.
    std::function<Write()> begin_events;

    /// The message is valid during the call. `send` may be called at any time.
    using Send = std::function<void(const QByteArray& message)>;
    using Receive = std::function<void(std::string_view message, const Send& send)>;
    /// Opens a WebSocket of text, in place of `Respond`. Null unless the client asks for one.
    std::function<void(Receive)> accept_websocket;
};

/// A small HTTP/1.1 server of plain text, on a thread of its own.
class HttpServer {
public:
    /// Call it once, at any time, on the server's thread. `status` is as in "200 OK".
    using Respond = std::function<void(const QByteArray& status, const QByteArray& body)>;
    using Handler = std::function<void(const ServedRequest&, const Respond&)>;

    /// `make_handler` is called on the server's thread. Port 0 takes any free port. `what` names the server
    /// at the start of an error.
    static Result<std::unique_ptr<HttpServer>> start(const QString& what, const QHostAddress& address,
                                                     quint16 port,
                                                     const std::function<Handler(Reactor&)>& make_handler);
    ~HttpServer() { stop_ = true; }
    Q_DISABLE_COPY_MOVE(HttpServer)

    quint16 port() const { return port_; }
    QString url() const;

private:
    HttpServer() = default;

    QHostAddress address_;
    quint16 port_ = 0;
    StopFlag stop_ = false;
    std::jthread thread_;
};

} // namespace kneepoint
