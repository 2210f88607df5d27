#pragma once

#include "tests/support/servers.h"

namespace kneepoint::bench {

class Postgres : public test::ServerProcess {
public:
    Postgres();

    QString address() const {
        return QString("postgres://shop@127.0.0.1:%1/postgres?sslmode=disable").arg(port());
    }
};

class PostgresExporter : public test::ServerProcess {
public:
    explicit PostgresExporter(const Postgres& database);
};

/// A Go program with Prometheus's own client at `/metrics`. `/query?seconds=0.1` holds one of the
/// `connections` of its pool for that long, and `/locked?seconds=0.01` computes under a global lock.
class GoShop : public test::ServerProcess {
public:
    GoShop(const Postgres& database, int connections);
};

} // namespace kneepoint::bench
