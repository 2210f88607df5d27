#include "tests/support/servers.h"

#include "core/platform/system.h"
#include "tests/support/checks.h"

#include <QDir>
#include <QTcpServer>
#include <QTcpSocket>
#include <QThread>

#include <csignal>

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#ifdef __SANITIZE_THREAD__
#include <cstdarg>

#include <sched.h>

extern "C" int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);

// QProcess clones with shared memory. ThreadSanitizer then takes the parent for a forked child and no longer
// sees its locks, so this stands in front of its interceptor.
extern "C" int clone(int (*start)(void*), void* stack, int flags, void* argument, ...) noexcept {
    va_list rest;
    va_start(rest, argument);
    int* process_descriptor = va_arg(rest, int*);
    va_end(rest);
    return __clone(start, stack, flags & ~CLONE_VM, argument, process_descriptor);
}
#endif

namespace kneepoint::test {

QString installed(const QString& name) {
    for (const QStringList folders = qEnvironmentVariable("PATH").split(':') << "/usr/sbin";
         const QString& folder : folders) {
        if (const QFileInfoList found = QDir(folder).entryInfoList({name}, QDir::Files | QDir::Executable);
            !found.isEmpty()) {
            return found.last().absoluteFilePath();
        }
    }
    qFatal("%s is not installed. ./dev test or ./dev bench installs it.", qPrintable(name));
}

std::optional<QByteArray> output_of(const QString& program, const QStringList& arguments,
                                    const QByteArray& input) {
    QProcess process;
    process.start(installed(program), arguments);
    process.write(input);
    process.closeWriteChannel();
    return process.waitForFinished(hang_ms) && process.exitCode() == 0
               ? std::optional(process.readAllStandardOutput())
               : std::nullopt;
}

quint16 free_port() {
    // It stays bound and never listens. A server that sets SO_REUSEADDR, as all do, can still take the port.
    const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int on = 1;
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* general = reinterpret_cast<sockaddr*>(&address);
    if (bind(holder, general, size) != 0 ||
        setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        getsockname(holder, general, &size) != 0) {
        qFatal("No port is free.");
    }
    return ntohs(address.sin_port);
}

bool has_ipv6_loopback() {
    return QTcpServer().listen(QHostAddress::LocalHostIPv6);
}

void make_certificate(const QString& certificate, const QString& key) {
    output_of("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                          "-nodes", "-days", "2", "-subj", "/CN=localhost", "-addext",
                          "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate});
}

void ServerProcess::start(const QString& program, const QStringList& arguments, int stop_signal) {
    stop_signal_ = stop_signal;
    // It must not outlive a test that crashes.
    process_.setChildProcessModifier([stop_signal] { prctl(PR_SET_PDEATHSIG, stop_signal); });
    process_.setProcessChannelMode(QProcess::MergedChannels);
    process_.setStandardOutputFile(file("output"));
    process_.start(program, arguments);
    for (int attempt = 0; attempt < 1000; ++attempt) {
        QTcpSocket probe;
        probe.connectToHost(QHostAddress::LocalHost, port_);
        if (probe.waitForConnected()) {
            return;
        }
        QThread::msleep(20);
    }
    qFatal("%s did not start: %s", qPrintable(program), read_file(file("output")).constData());
}

void ServerProcess::stop() {
    if (pid() > 0) {
        kill(static_cast<pid_t>(pid()), stop_signal_);
    }
    process_.waitForFinished();
}

Nginx::Nginx() {
    make_certificate(certificate(), key());
    const QString configuration = R"(
        daemon off;
        master_process off;
        pid nginx.pid;
        error_log stderr crit;
        events { worker_connections 16000; }
        http {
            log_format brief '$status $connection $request_method $request_uri $server_protocol $ssl_session_reused $server_addr';
            access_log access.log brief;
            access_log combined.log combined;
            client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
            uwsgi_temp_path temp; scgi_temp_path temp;
            keepalive_requests 1000000000;
            limit_req_zone $server_port zone=port:1m rate=200r/s;
            limit_req_zone $server_port zone=slow:1m rate=200r/s;
            server {
                listen 127.0.0.1:%1 backlog=16000;
                listen 127.0.0.2:%1;
                %7
                listen 127.0.0.1:%2 ssl http2 backlog=4096;
                listen 127.0.0.1:%5 http2;
                ssl_certificate %3;
                ssl_certificate_key %4;
                ssl_protocols TLSv1.2 TLSv1.3;
                ssl_client_certificate %3;
                ssl_verify_client optional;
                location / { return 200 "ok\n"; }
                location /quiet { access_log off; return 200 "ok\n"; }
                location /json { access_log off; default_type application/json; return 200 '{"auth": {"token": "t$request_id"}}'; }
                location /packed { gzip on; gzip_min_length 1; gzip_types *; return 200 '{"state": "paid"}'; }
                location /session { access_log off; default_type "application/json; charset=UTF-8"; add_header Set-Cookie "sid=$request_id; Path=/; Expires=Fri, 01 Jan 2037 00:00:00 GMT; HttpOnly"; return 200 '{"token": "t$request_id", "items": [{"id": 17}, {"id": 18}], "state": "paid"}'; }
                location /status { access_log off; stub_status; }
                location /timed { add_header Server-Timing 'db;dur=10;desc="a, b", cache, db;dur=2.5'; add_trailer Server-Timing 'total;dur=40'; return 200 "ok\n"; }
                location /host { return 200 $http_host; }
                location /members { if ($ssl_client_verify != SUCCESS) { return 403; } return 200 "ok\n"; }
                location /small { client_max_body_size 50000; return 200 "ok\n"; }
                location /limited { limit_req zone=port burst=20 nodelay; empty_gif; }
                location ~ ^/to/(\d+) { proxy_pass http://127.0.0.1:$1/; client_body_buffer_size 2m; }
            }
            server {
                listen 127.0.0.1:%6 http2;
                http2_max_concurrent_streams 4;
                keepalive_requests 25;
                location / { return 200 "ok\n"; }
                location /slow { limit_req zone=slow burst=1000; proxy_pass http://127.0.0.1:%1/quiet; }
            }
        })";
    put_file(file("nginx.conf"),
             configuration.arg(port())
                 .arg(tls_port_)
                 .arg(certificate(), key())
                 .arg(http2_port_)
                 .arg(strict_port_)
                 .arg(has_ipv6_loopback() ? QString("listen [::1]:%1;").arg(port()) : QString())
                 .toUtf8());
    // It inherits the limit on open files.
    reserve_sockets(16'000);
    start(installed("nginx"), {"-p", file(""), "-e", "stderr", "-c", file("nginx.conf")});
}

QByteArrayList Nginx::take_log() {
    // nginx writes a line just after it has answered. It has one thread, so it has done that by its next
    // answer.
    QTcpSocket later;
    later.connectToHost(QHostAddress::LocalHost, port());
    later.write("GET /quiet HTTP/1.0\r\n\r\n");
    if (!later.waitForReadyRead()) {
        qFatal("nginx does not answer.");
    }
    QFile log(file("access.log"));
    QByteArrayList lines =
        (log.open(QIODevice::ReadOnly) && log.seek(bytes_taken_) ? log.readAll() : QByteArray()).split('\n');
    bytes_taken_ = log.pos() - lines.takeLast().size();
    return lines;
}

Haproxy::Haproxy(const QList<quint16>& backend_ports, int at_once) {
    QString configuration =
        QString(
            "global\n maxconn 4000\n nbthread 1\nlisten front\n mode http\n bind 127.0.0.1:%1\n retries 0\n"
            " timeout queue 1s\n timeout connect 2s\n timeout client 30s\n timeout server 30s\n")
            .arg(port());
    for (const quint16 backend : backend_ports) {
        configuration +=
            QString(" server s%1 127.0.0.1:%1 maxconn %2 check inter 1s fall 3\n").arg(backend).arg(at_once);
    }
    configuration += QString("frontend metrics\n mode http\n bind 127.0.0.1:%1\n timeout client 30s\n"
                             " http-request use-service prometheus-exporter\n")
                         .arg(metrics_port_);
    put_file(file("haproxy.cfg"), configuration.toUtf8());
    start(installed("haproxy"), {"-db", "-f", file("haproxy.cfg")});
}

void NatsServer::start() {
    ServerProcess::start(installed("nats-server"),
                         QStringList{"-a", "127.0.0.1", "-p", QString::number(port())} + options_);
}

Agents::Agents(const QString& nats_url, int count, const QStringList& options, const QStringList& wrapper) {
    for (int i = 1; i <= count; ++i) {
        Program& agent = programs_.emplace_back(
            QStringList{"agent", "--nats", nats_url, "--name", QString("agent-%1").arg(i)} + options,
            wrapper);
        if (!agent.wait_for_error_text("waits for work")) {
            qFatal("An agent did not start: %s", qPrintable(agent.wait().errors));
        }
    }
}

Agents::~Agents() {
    for (Program& agent : programs_) {
        if (agent.is_running()) {
            agent.signal(SIGTERM);
            agent.wait();
        }
    }
}

NodeExporter::NodeExporter() {
    start(installed("prometheus-node-exporter"), {QString("--web.listen-address=127.0.0.1:%1").arg(port())});
}

Prometheus::Prometheus(quint16 target_port, int every_s) {
    put_file(file("prometheus.yml"), QString("scrape_configs:\n- job_name: shop\n  scrape_interval: %1s\n  "
                                             "static_configs:\n  - targets: ['127.0.0.1:%2']\n")
                                         .arg(every_s)
                                         .arg(target_port)
                                         .toUtf8());
    start(installed("prometheus"), {"--config.file", file("prometheus.yml"), "--storage.tsdb.path",
                                    file("data"), QString("--web.listen-address=127.0.0.1:%1").arg(port())});
    // It takes some seconds to begin.
    for (int attempt = 0; !output_of("curl", {"-s", "--noproxy", "*", url("/api/v1/query?query=up")})
                               .value_or("")
                               .contains(R"("1"])");
         ++attempt) {
        if (attempt * 200 > hang_ms) {
            qFatal("Prometheus scrapes nothing.");
        }
        QThread::msleep(200);
    }
}

DemoProcess::DemoProcess(const QStringList& options) {
    start(KNEEPOINT_PROGRAM, QStringList{"target", "--port", QString::number(port())} + options);
}

} // namespace kneepoint::test
