#pragma once

#include "tests/support/servers.h"

// Servers of WebSocket and gRPC, on other people's implementations of those.
namespace kneepoint::test {

/// A script in `tests/data/servers`, on a plain port and on one with TLS.
class PythonServer : public ServerProcess {
public:
    explicit PythonServer(const QString& script);

    /// The certificate is for `localhost`.
    QString tls_address() const { return QString("localhost:%1").arg(tls_port_); }
    QString certificate() const { return file("cert.pem"); }

private:
    quint16 tls_port_ = free_port();
};

class Etcd : public ServerProcess {
public:
    Etcd();

    /// By etcd's own count.
    int calls_handled(const QString& method) const;
};

/// Gorilla's WebSocket, which echoes at `/`, and Go's gRPC, with its health checks and its reflection.
class GoServer : public ServerProcess {
public:
    GoServer();

    QString grpc_url() const { return QString("http://127.0.0.1:%1").arg(grpc_port_); }

private:
    quint16 grpc_port_ = free_port();
};

} // namespace kneepoint::test
