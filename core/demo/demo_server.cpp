#include "core/demo/demo_server.h"

#include "core/demo/service_queue.h"
#include "core/platform/event_dispatcher.h"
#include "core/platform/precise_timer.h"
#include "core/platform/system.h"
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
constexpr int expected_connections = 20'000;

class Client final : public QTcpSocket {
public:
    explicit Client(QObject* parent) : QTcpSocket(parent) { parser.expect_request(); }

    Http1Parser parser;
    bool waiting_for_response = false;
};

class Listener final : public QTcpServer {
public:
    explicit Listener(const DemoSettings& settings) : queue_(settings) {
        setProxy(QNetworkProxy::NoProxy);
        setListenBacklogSize(listen_backlog);
        // Qt stops accepting when descriptors run out, and does not resume by itself.
        connect(this, &QTcpServer::acceptError, this,
                [this] { QTimer::singleShot(100, this, &QTcpServer::resumeAccepting); });
    }

private:
    void incomingConnection(qintptr descriptor) override {
        auto* client = new Client(this);
        client->setSocketDescriptor(descriptor);
        client->setSocketOption(QAbstractSocket::LowDelayOption, 1);
        connect(client, &QTcpSocket::readyRead, this, [this, client] { read_requests(*client); });
        connect(client, &QTcpSocket::disconnected, client, &QObject::deleteLater);
    }

    void read_requests(Client& client) {
        while (!client.waiting_for_response && client.state() == QAbstractSocket::ConnectedState) {
            const QByteArray bytes = client.readAll();
            switch (client.parser.feed({bytes.data(), static_cast<std::size_t>(bytes.size())})) {
            case Http1Parser::Progress::NeedsMore:
                return;
            case Http1Parser::Progress::Malformed:
                respond(client, "400 Bad Request", "This is not HTTP.\n", false);
                return;
            case Http1Parser::Progress::Complete:
                admit(client);
            }
        }
    }

    void admit(Client& client) {
        const Clock::time_point now = Clock::now();
        finish_jobs(now);
        // As on a real server, a request whose client gives up still takes its worker's time.
        const auto admission =
            queue_.admit(now, client.parser.body_bytes(), [this, waiter = QPointer<Client>(&client)] {
                if (waiter) {
                    waiter->waiting_for_response = false;
                    respond(*waiter, "200 OK", "Hello from Kneepoint's demo server.\n",
                            waiter->parser.keeps_alive());
                    if (waiter->parser.has_surplus() || waiter->bytesAvailable() > 0) {
                        QMetaObject::invokeMethod(
                            waiter, [this, waiter] { read_requests(*waiter); }, Qt::QueuedConnection);
                    }
                }
            });
        switch (admission) {
        case ServiceQueue::Admission::Accepted:
            client.waiting_for_response = true;
            timer_->fire_at(*queue_.next_due());
            break;
        case ServiceQueue::Admission::Limited:
            respond(client, "429 Too Many Requests", "The rate limit is passed.\n",
                    client.parser.keeps_alive());
            break;
        case ServiceQueue::Admission::Full:
            respond(client, "503 Service Unavailable", "The queue is full.\n", client.parser.keeps_alive());
        }
    }

    void finish_jobs(Clock::time_point now) {
        for (const auto& done : queue_.finish_due_by(now)) {
            done();
        }
        if (const auto due = queue_.next_due()) {
            timer_->fire_at(*due);
        }
    }

    static void respond(Client& client, const QByteArray& status, const QByteArray& body, bool keep_alive) {
        if (client.state() != QAbstractSocket::ConnectedState) {
            return;
        }
        client.write("HTTP/1.1 " + status +
                     "\r\nContent-Type: text/plain\r\nContent-Length: " + QByteArray::number(body.size()) +
                     "\r\nConnection: " + (keep_alive ? "keep-alive" : "close") + "\r\n\r\n" +
                     (client.parser.is_head_request() ? QByteArray() : body));
        client.flush();
        client.parser.expect_request();
        if (!keep_alive) {
            client.disconnectFromHost();
        }
    }

    ServiceQueue queue_;
    std::unique_ptr<PreciseTimer> timer_ = make_precise_timer([this] { finish_jobs(Clock::now()); });
};

} // namespace

Result<std::unique_ptr<DemoServer>> DemoServer::start(const DemoSettings& settings, quint16 port,
                                                      const QHostAddress& address) {
    reserve_sockets(expected_connections);
    std::unique_ptr<DemoServer> server(new DemoServer);
    const auto listening = std::make_shared<std::promise<Result<quint16>>>();
    auto outcome = listening->get_future();
    server->thread_ = start_socket_thread("demo server", [=, &stop = server->stop_] {
        Listener listener(settings);
        if (!listener.listen(address, port)) {
            listening->set_value(cannot_run(
                QObject::tr("The demo server cannot listen on %1, port %2: %3. Choose another port.")
                    .arg(address.toString(), QString::number(port), listener.errorString())));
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

DemoServer::~DemoServer() {
    stop_ = true;
}

QString DemoServer::url() const {
    QUrl url("http://localhost/");
    url.setHost(address_.toString());
    url.setPort(port_);
    return url.toString();
}

} // namespace kneepoint
