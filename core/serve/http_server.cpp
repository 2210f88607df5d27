#include "core/serve/http_server.h"

#include "core/base/utf8.h"
#include "core/platform/readiness_reactor.h"
#include "core/platform/system.h"
#include "core/protocols/http/http1_parser.h"
#include "core/protocols/websocket/frames.h"

#include <QNetworkProxy>
#include <QTcpServer>
#include <QUrl>

#include <set>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

/// For one connection, in either direction.
constexpr qint64 most_held = 64 << 20;

class ServedConnection final : public std::enable_shared_from_this<ServedConnection>, Socket::Owner, Stream {
public:
    using Closed = std::vector<std::shared_ptr<ServedConnection>>;

    ServedConnection(ReadinessReactor& reactor, int descriptor, const HttpServer::Handler& handler,
                     Closed& closed)
        : socket_(reactor.adopt(descriptor, *this)), timer_(reactor), handler_(handler), closed_(closed) {
        parser_.expect_request(this);
    }

private:
    void connect_finished(int /*error*/) override {}
    void ended(Socket::End /*end*/) override { close(); }

    void begin(int /*status*/, std::string_view /*line*/) override {}
    void header(std::string_view name, std::string_view value) override {
        if (is_word(name, "Sec-WebSocket-Key")) {
            websocket_key_ = value;
        }
    }
    bool data(std::string_view /*bytes*/) override { return true; }
    void end() override {}

    void writable() override {
        if (state_ == State::Closing && socket_->unsent_bytes() == 0) {
            close();
        }
    }

    void received(std::string_view bytes) override {
        if (frames_) {
            state_ = frames_->feed(bytes) == WebSocketFrames::State::Open ? state_ : State::Closing;
            write_frames();
        } else if (state_ == State::Reading && held_.empty()) {
            read(bytes);
        } else if (std::ssize(held_.append(bytes)) > most_held) {
            close();
        }
    }

    void read(std::string_view bytes) {
        const auto progress = parser_.feed(bytes);
        if (progress == Http1Parser::Progress::Malformed) {
            respond("400 Bad Request", "This is not HTTP.\n", false);
        } else if (progress == Http1Parser::Progress::Complete) {
            state_ = State::Handling;
            const std::string& target = parser_.target();
            ServedRequest request{QByteArray::fromStdString(target.substr(0, target.find('?'))),
                                  parser_.body_bytes(), [this] { return begin_events(); }};
            if (!websocket_key_.empty()) {
                request.accept_websocket = std::bind_front(&ServedConnection::accept_websocket, this,
                                                           std::exchange(websocket_key_, {}));
            }
            handler_(request, [weak = weak_from_this()](const QByteArray& status, const QByteArray& body) {
                if (const auto self = weak.lock(); self && self->state_ == State::Handling) {
                    self->respond(status, body, self->parser_.keeps_alive());
                }
            });
        }
    }

    void respond(const QByteArray& status, const QByteArray& body, bool keep_alive) {
        const QByteArray response =
            "HTTP/1.1 " + status +
            "\r\nContent-Type: text/plain\r\nContent-Length: " + QByteArray::number(body.size()) +
            "\r\nConnection: " + (keep_alive ? "keep-alive" : "close") + "\r\n\r\n" +
            (parser_.is_head_request() ? QByteArray() : body);
        socket_->send(view_of(response));
        end_response(keep_alive);
    }

    ServedRequest::Write begin_events() {
        socket_->send(
            "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
        return [weak = weak_from_this()](const QByteArray& events, bool is_last) {
            const auto self = weak.lock();
            if (!self || self->state_ != State::Handling) {
                return false;
            }
            self->socket_->send(view_of(QByteArray(QByteArray::number(events.size(), 16) + "\r\n" + events +
                                                   (is_last ? "\r\n0\r\n\r\n" : "\r\n"))));
            if (is_last) {
                self->end_response(self->parser_.keeps_alive());
            }
            return true;
        };
    }

    void accept_websocket(const std::string& key, const ServedRequest::Receive& receive) {
        socket_->send(view_of(
            QByteArray("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                       "Sec-WebSocket-Accept: " +
                       websocket_accept(key) + "\r\n\r\n")));
        const ServedRequest::Send send = [weak = weak_from_this()](const QByteArray& message) {
            if (const auto self = weak.lock(); self && self->state_ == State::Handling) {
                self->frames_->send(view_of(message), false);
                self->write_frames();
            }
        };
        frames_.emplace(
            WebSocketFrames::Role::Server,
            [receive, send](std::string_view message, bool /*is_binary*/) { receive(message, send); });
    }

    void write_frames() {
        socket_->send(std::exchange(frames_->output, {}));
        socket_->unsent_bytes() > most_held ? close() : writable();
    }

    void end_response(bool keep_alive) {
        parser_.expect_request(this);
        state_ = keep_alive ? State::Reading : State::Closing;
        if (!keep_alive) {
            writable();
        } else if (parser_.has_surplus() || !held_.empty()) {
            timer_.fire_at({}, [this] {
                if (state_ == State::Reading) {
                    read(std::exchange(held_, {}));
                }
            });
        }
    }

    void close() {
        socket_->close();
        if (std::exchange(state_, State::Closed) != State::Closed) {
            closed_.push_back(shared_from_this());
        }
    }

    enum class State { Reading, Handling, Closing, Closed } state_ = State::Reading;
    std::unique_ptr<Socket> socket_;
    Reactor::Timer timer_;
    const HttpServer::Handler& handler_;
    Closed& closed_;
    Http1Parser parser_;
    /// What came while an earlier request was being handled.
    std::string held_;
    std::string websocket_key_;
    std::optional<WebSocketFrames> frames_;
};

class Acceptor final : ReadinessReactor::Watcher {
public:
    Acceptor(int descriptor, const std::function<HttpServer::Handler(Reactor&)>& make_handler)
        : descriptor_(descriptor), handler_(make_handler(*reactor_)) {}
    ~Acceptor() { ::close(descriptor_); }
    Q_DISABLE_COPY_MOVE(Acceptor)

    void serve(const StopFlag& stop) {
        listen();
        while (!stop) {
            reactor_->run_once(reactor_->now() + 20ms);
            for (const auto& connection : std::exchange(closed_, {})) {
                open_.erase(connection);
            }
        }
    }

private:
    void listen() { reactor_->watch(descriptor_, *this, {.to_read = true}); }

    void on_ready(ReadinessReactor::Readiness /*ready*/) override {
        for (int accepted = 0;
             (accepted = accept4(descriptor_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
            const int on = 1;
            setsockopt(accepted, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
            open_.insert(std::make_shared<ServedConnection>(*reactor_, accepted, handler_, closed_));
        }
        if (errno == EMFILE || errno == ENFILE) {
            reactor_->watch(descriptor_, *this, {});
            timer_.fire_at(reactor_->now() + 100ms, [this] { listen(); });
        }
    }

    int descriptor_;
    std::unique_ptr<ReadinessReactor> reactor_ = make_readiness_reactor();
    Reactor::Timer timer_{*reactor_};
    HttpServer::Handler handler_;
    std::set<std::shared_ptr<ServedConnection>> open_;
    ServedConnection::Closed closed_;
};

} // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const QString& what, const QHostAddress& address,
                                                      quint16 port,
                                                      const std::function<Handler(Reactor&)>& make_handler) {
    constexpr int backlog = 4096;
    QTcpServer listener;
    listener.setProxy(QNetworkProxy::NoProxy);
    listener.setListenBacklogSize(backlog);
    const int descriptor = listener.listen(address, port)
                               ? fcntl(static_cast<int>(listener.socketDescriptor()), F_DUPFD_CLOEXEC, 0)
                               : -1;
    if (descriptor < 0) {
        return cannot_run(QObject::tr("%1 cannot listen on %2, port %3: %4. Choose another port.")
                              .arg(what, address.toString(), QString::number(port), listener.errorString()));
    }
    std::unique_ptr<HttpServer> server(new HttpServer);
    server->address_ = address;
    server->port_ = listener.serverPort();
    server->thread_ = start_thread(
        "server", [=, &stop = server->stop_] { Acceptor(descriptor, make_handler).serve(stop); });
    return server;
}

QString HttpServer::url() const {
    QUrl url("http://localhost/");
    url.setHost(address_.toString());
    url.setPort(port_);
    return url.toString();
}

} // namespace kneepoint
