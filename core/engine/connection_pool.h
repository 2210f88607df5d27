#pragma once

#include "core/engine/connection.h"

#include <unordered_map>

namespace kneepoint {

/// One worker's connections.
class ConnectionPool {
public:
    ConnectionPool(const std::vector<Endpoint>& endpoints, std::int64_t cap, Connection::Listener& listener);

    bool has_idle(std::size_t endpoint) const { return !idle_[endpoint].empty(); }
    bool is_full() const { return size() >= cap_; }
    std::int64_t size() const { return std::ssize(open_); }

    /// The connection used last, so that those left over from a peak go quiet; or else a new one.
    Connection* acquire(std::size_t endpoint);
    /// Null at the cap, unless an idle connection can make way.
    Connection* open(std::size_t endpoint);

    void make_idle(Connection& connection);
    void retire(Connection& connection);
    /// Destroys retired connections. It must not be called from within one of them.
    void sweep() { retired_.clear(); }

private:
    struct Entry {
        std::unique_ptr<Connection> connection;
        std::size_t endpoint;
    };

    const std::vector<Endpoint>& endpoints_;
    std::int64_t cap_;
    Connection::Listener& listener_;
    std::unordered_map<Connection*, Entry> open_;
    /// By endpoint.
    std::vector<std::vector<Connection*>> idle_;
    std::vector<std::unique_ptr<Connection>> retired_;
};

} // namespace kneepoint
