#pragma once

#include "core/net/connection.h"
#include "core/net/endpoint.h"

#include <deque>
#include <unordered_map>

namespace kneepoint {

/// One worker's connections. Requests to an endpoint take its addresses in turn.
class ConnectionPool {
public:
    ConnectionPool(const std::vector<Endpoint>& endpoints, std::int64_t cap, Connection::Listener& listener);

    const Endpoint& endpoint(std::size_t index) const { return *pools_[index].all.front().route.endpoint; }
    /// The endpoint for a redirect. Nothing once they have led to very many.
    std::optional<std::size_t> find_or_add(const QUrl& url, const EndpointMaker& maker);

    std::int64_t size() const { return std::ssize(open_); }
    /// The most that were open since the last call.
    std::int64_t take_peak() { return std::exchange(peak_, size()); }

    /// The connection used last, so that those left over from a peak go quiet; or else a new one. Null at the
    /// cap, unless an idle connection can make way. With `own`, it is one of that VU's own.
    Connection* acquire(std::size_t endpoint, Connection::IdleList* own);
    /// The same, but not one that may have gone stale.
    Connection* acquire_fresh(std::size_t endpoint, Connection::IdleList* own);

    static void set_room(Connection& connection, bool has_room);
    void retire(Connection& connection);
    /// Destroys retired connections. It must not be called from within one of them.
    void sweep() { retired_.clear(); }

private:
    struct AddressPool {
        Route route;
        Connection::IdleList idle;
    };

    struct EndpointPools {
        std::deque<AddressPool> all;
        std::size_t next = 0;
    };

    void add_pools(const Endpoint& endpoint);
    AddressPool& next_pool(std::size_t endpoint);
    Connection* open(AddressPool& pool, Connection::IdleList* own);
    bool evict_idle();

    std::int64_t cap_;
    Connection::Listener& listener_;
    std::deque<Endpoint> added_;
    /// By endpoint.
    std::deque<EndpointPools> pools_;
    std::unordered_map<Connection*, std::unique_ptr<Connection>> open_;
    std::vector<std::unique_ptr<Connection>> retired_;
    std::int64_t peak_ = 0;
};

} // namespace kneepoint
