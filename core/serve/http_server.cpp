#include "core/serve/http_server.h"

#include "core/platform/event_dispatcher.h"
#include "core/protocols/http/http1_parser.h"

#include <QEventLoop>
#include <QNetworkProxy>
#include <QPointer>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimer>
#include <QUrl>

#include <future>

namespace kneepoint {
namespace {

constexpr int listen_backlog = 4096;

class ServedConnection final : public QTcpSocket {
public:
    ServedConnection(qintptr descriptor, const HttpServer::Handler& handler, QObject* parent)
        : QTcpSocket(parent), handler_(handler) {
        parser_.expect_request();
        setSocketDescriptor(descriptor);
        QTcpSocket::setSocketOption(QAbstractSocket::LowDelayOption, 1);
        connect(this, &QTcpSocket::readyRead, this, &ServedConnection::read_request);
        connect(this, &QTcpSocket::disconnected, this, &QObject::deleteLater);
    }

private:
    void read_request() {
        if (is_awaiting_response_ || state() != QAbstractSocket::ConnectedState) {
            return;
        }
        const QByteArray bytes = readAll();
        const auto progress = parser_.feed({bytes.data(), static_cast<std::size_t>(bytes.size())});
        if (progress == Http1Parser::Progress::Malformed) {
            respond("400 Bad Request", "This is not HTTP.\n", false);
        } else if (progress == Http1Parser::Progress::Complete) {
            is_awaiting_response_ = true;
            const std::string& target = parser_.target();
            handler_(
                {QByteArray::fromStdString(target.substr(0, target.find('?'))), parser_.body_bytes()},
                [self = QPointer<ServedConnection>(this)](const QByteArray& status, const QByteArray& body) {
                    if (self) {
                        self->respond(status, body, self->parser_.keeps_alive());
                    }
                });
        }
    }

    void respond(const QByteArray& status, const QByteArray& body, bool keep_alive) {
        if (state() != QAbstractSocket::ConnectedState) {
            return;
        }
        write("HTTP/1.1 " + status + "\r\nContent-Type: text/plain\r\nContent-Length: " +
              QByteArray::number(body.size()) + "\r\nConnection: " + (keep_alive ? "keep-alive" : "close") +
              "\r\n\r\n" + (parser_.is_head_request() ? QByteArray() : body));
        flush();
        parser_.expect_request();
        is_awaiting_response_ = false;
        if (!keep_alive) {
            disconnectFromHost();
        } else if (parser_.has_surplus() || bytesAvailable() > 0) {
            QMetaObject::invokeMethod(this, &ServedConnection::read_request, Qt::QueuedConnection);
        }
    }

    const HttpServer::Handler& handler_;
    Http1Parser parser_;
    bool is_awaiting_response_ = false;
};

class Listener final : public QTcpServer {
public:
    explicit Listener(const HttpServer::Handler& handler) : handler_(handler) {
        setProxy(QNetworkProxy::NoProxy);
        setListenBacklogSize(listen_backlog);
        // Qt stops accepting when descriptors run out, and does not resume by itself.
        connect(this, &QTcpServer::acceptError, this,
                [this] { QTimer::singleShot(100, this, &QTcpServer::resumeAccepting); });
    }

private:
    void incomingConnection(qintptr descriptor) override { new ServedConnection(descriptor, handler_, this); }

    const HttpServer::Handler& handler_;
};

} // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const QString& what, const QHostAddress& address,
                                                      quint16 port,
                                                      const std::function<Handler()>& make_handler) {
    std::unique_ptr<HttpServer> server(new HttpServer);
    const auto listening = std::make_shared<std::promise<Result<quint16>>>();
    auto outcome = listening->get_future();
    server->thread_ = start_socket_thread("server", [=, &stop = server->stop_] {
        const Handler handler = make_handler();
        Listener listener(handler);
        if (!listener.listen(address, port)) {
            listening->set_value(cannot_run(
                QObject::tr("%1 cannot listen on %2, port %3: %4. Choose another port.")
                    .arg(what, address.toString(), QString::number(port), listener.errorString())));
            return;
        }
        listening->set_value(listener.serverPort());
        // A running loop, unlike bare event processing, also deletes the clients that have disconnected.
        QEventLoop loop;
        QTimer stop_check;
        QObject::connect(&stop_check, &QTimer::timeout, [&] {
            if (stop) {
                loop.quit();
            }
        });
        stop_check.start(20);
        loop.exec();
    });
    return outcome.get().map([&](quint16 bound_port) {
        server->address_ = address;
        server->port_ = bound_port;
        return std::move(server);
    });
}

QString HttpServer::url() const {
    QUrl url("http://localhost/");
    url.setHost(address_.toString());
    url.setPort(port_);
    return url.toString();
}

} // namespace kneepoint
