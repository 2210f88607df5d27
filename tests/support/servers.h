#pragma once

#include "tests/support/program.h"

#include <QTemporaryDir>

#include <deque>

namespace kneepoint::test {

/// The path of a program, whose name may hold a wildcard. Its absence ends the test program.
QString installed(const QString& name);
/// A port that the system gives to no other program while this one runs. It refuses connections until a
/// server is told to listen on it.
quint16 free_port();
bool has_ipv6_loopback();
/// What an installed program, such as curl, prints for `input`. Nothing if it fails.
std::optional<QByteArray> output_of(const QString& program, const QStringList& arguments,
                                    const QByteArray& input = {});

/// For `localhost`, and signed by itself.
void make_certificate(const QString& certificate, const QString& key);

/// A server program on loopback, with a folder of its own. It ends with this object.
class ServerProcess {
public:
    ServerProcess() = default;
    ~ServerProcess() { stop(); }
    Q_DISABLE_COPY_MOVE(ServerProcess)

    QString url(const QString& path = "/") const {
        return QString("http://127.0.0.1:%1%2").arg(port_).arg(path);
    }
    quint16 port() const { return port_; }
    qint64 pid() const { return process_.processId(); }
    void stop();

protected:
    /// Returns once the port accepts connections. A server with worker processes needs a `stop_signal` that
    /// lets it end them.
    void start(const QString& program, const QStringList& arguments, int stop_signal = SIGKILL);
    QString file(const QString& name) const { return folder_.filePath(name); }

private:
    QTemporaryDir folder_;
    quint16 port_ = free_port();
    QProcess process_;
    int stop_signal_ = SIGKILL;
};

/// `/` responds at once; `/limited` serves 200 a second, after a burst of 20, and refuses the rest with 503;
/// `/quiet` is not logged.
class Nginx : public ServerProcess {
public:
    Nginx();

    /// The certificate is for `localhost`.
    QString tls_url(const QString& host = "localhost") const {
        return QString("https://%1:%2/").arg(host).arg(tls_port_);
    }
    QString certificate() const { return file("cert.pem"); }
    QString key() const { return file("key.pem"); }
    QString http2_url(const QString& path = "/") const {
        return QString("http://127.0.0.1:%1%2").arg(http2_port_).arg(path);
    }
    /// This server allows 4 streams, and 25 requests on a connection.
    QString strict_http2_url(const QString& path = "/") const {
        return QString("http://127.0.0.1:%1%2").arg(strict_port_).arg(path);
    }

    enum Field { Status, Connection, Method, Target, Protocol, Resumed, Address };
    /// The lines logged since the last call, with spaces between their fields.
    QByteArrayList take_log();
    /// The same requests, in nginx's usual format.
    QString combined_log() const { return file("combined.log"); }

private:
    quint16 tls_port_ = free_port();
    quint16 http2_port_ = free_port();
    quint16 strict_port_ = free_port();
    qint64 bytes_taken_ = 0;
};

/// Lets `at_once` requests through to each backend. The rest wait up to a second, and then get 503.
class Haproxy : public ServerProcess {
public:
    Haproxy(const QList<quint16>& backend_ports, int at_once);

    QString metrics_url() const { return QString("http://127.0.0.1:%1/metrics").arg(metrics_port_); }

private:
    quint16 metrics_port_ = free_port();
};

/// It stores nothing, so `stop` loses whatever it has not delivered.
class NatsServer : public ServerProcess {
public:
    explicit NatsServer(QStringList options = {}) : options_(std::move(options)) { start(); }

    void start();
    QString url() const { return QString("nats://127.0.0.1:%1").arg(port()); }

private:
    QStringList options_;
};

/// Processes of `kneepoint agent`, named agent-1 and so on, that are waiting for work.
class Agents {
public:
    Agents(const QString& nats_url, int count, const QStringList& options = {},
           const QStringList& wrapper = {});
    ~Agents();
    Q_DISABLE_COPY_MOVE(Agents)

    const Program& at(std::size_t index) const { return programs_.at(index); }
    Program& at(std::size_t index) { return programs_.at(index); }

private:
    std::deque<Program> programs_;
};

class NodeExporter : public ServerProcess {
public:
    NodeExporter();
};

/// Scrapes `/metrics` of one target, as the job `shop`.
class Prometheus : public ServerProcess {
public:
    Prometheus(quint16 target_port, int every_s);
};

/// `kneepoint target`, in a process that can be frozen or killed.
class DemoProcess : public ServerProcess {
public:
    explicit DemoProcess(const QStringList& options);
};

} // namespace kneepoint::test
