#include "tests/support/protocol_servers.h"

#include "tests/support/checks.h"

#include <QRegularExpression>
#include <QThread>

namespace kneepoint::test {

PythonServer::PythonServer(const QString& script) {
    make_certificate(certificate(), file("key.pem"));
    // Debian's libraries are those of its own Python, which need not be the first on the path.
    start("/usr/bin/python3", {"-B", source_file("tests/data/servers/" + script), QString::number(port()),
                               QString::number(tls_port_), certificate(), file("key.pem")});
}

Etcd::Etcd() {
    const QString peer = QString("http://127.0.0.1:%1").arg(free_port());
    start(installed("etcd"), {"--data-dir", file("data"), "--listen-client-urls", url(""),
                              "--advertise-client-urls", url(""), "--listen-peer-urls", peer,
                              "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer});
    // It accepts connections at once, and answers when it has elected itself.
    output_of("curl", {"-s", "--noproxy", "*", "--max-time", "60", url("/health")});
}

int Etcd::calls_handled(const QString& method) const {
    const QString page = output_of("curl", {"-s", "--noproxy", "*", url("/metrics")}).value_or("");
    return QRegularExpression(R"(grpc_server_handled_total\{grpc_code="OK",grpc_method=")" + method +
                              R"("[^}]*\} (\d+))")
        .match(page)
        .captured(1)
        .toInt();
}

GoServer::GoServer() {
    if (!output_of("env", {"GOPATH=/usr/share/gocode", "GO111MODULE=off", "go", "build", "-o", file("server"),
                           source_file("tests/data/servers/echo.go")})) {
        qFatal("Go could not build echo.go. ./dev bench installs what it needs.");
    }
    start(file("server"), {QString("127.0.0.1:%1").arg(port()), QString("127.0.0.1:%1").arg(grpc_port_)});
}

} // namespace kneepoint::test
