#pragma once

#include "core/net/connection.h"
#include "core/net/endpoint.h"

#include <deque>
#include <unordered_map>

namespace kneepoint {

/// One worker's connections. Requests to an endpoint go to its addresses round robin.
class ConnectionPool {
public:
    ConnectionPool(Reactor& reactor, const std::vector<Endpoint>& endpoints, std::int64_t cap,
                   Connection::Listener& listener);

    const Endpoint& endpoint(std::size_t index) const { return *pools_[index].endpoint; }
    /// The endpoint for a redirect's URL. Returns nothing once redirects have added too many endpoints.
    std::optional<std::size_t> find_or_add(const QUrl& url, const EndpointMaker& maker);

    std::int64_t size() const { return std::ssize(open_); }
    /// The peak number of open connections since the last call.
    std::int64_t take_peak() { return std::exchange(peak_, size()); }

    /// Returns the most recently used idle connection, so that those left over from a peak stay unused, or
    /// else a new one. Returns null at the cap, unless an idle connection can be evicted. With `own`, uses
    /// that VU's private idle list. Shared HTTP/2 connections take turns instead.
    Connection* acquire(std::size_t endpoint, Connection::IdleList* own);
    /// Like `acquire`, but avoids idle connections, which may have gone stale.
    Connection* acquire_fresh(std::size_t endpoint, Connection::IdleList* own);

    /// Whether `acquire` would open a connection, though a busy one may soon be free.
    bool would_grow(std::size_t endpoint) const;
    /// Opens one connection ahead of need, if the endpoint has fewer than `wanted` and is known to keep them.
    /// A server that does not may give each a worker.
    void grow_ahead(std::size_t endpoint, int wanted);

    static void set_room(Connection& connection, bool has_room);
    void retire(Connection& connection);
    /// Destroys retired connections. Must not be called from one of their callbacks.
    void sweep() { retired_.clear(); }

private:
    struct AddressPool {
        Route route;
        Connection::IdleList idle;
        std::size_t turn = 0;
        int opened_ahead = 0;
    };

    struct EndpointPools {
        const Endpoint* endpoint = nullptr;
        /// Includes those of addresses that the host no longer has.
        std::deque<AddressPool> all;
        std::vector<AddressPool*> current;
        int version = -1;
        std::size_t next = 0;
    };

    void follow_addresses(EndpointPools& pools);
    AddressPool& next_pool(std::size_t endpoint);
    Connection* spread(AddressPool& pool);
    Connection* open(AddressPool& pool, Connection::IdleList* own);
    bool evict_idle();

    Reactor& reactor_;
    std::int64_t cap_;
    Connection::Listener& listener_;
    std::deque<Endpoint> added_;
    /// Indexed by endpoint.
    std::deque<EndpointPools> pools_;
    std::unordered_map<Connection*, std::unique_ptr<Connection>> open_;
    std::vector<std::unique_ptr<Connection>> retired_;
    std::int64_t peak_ = 0;
};

} // namespace kneepoint
