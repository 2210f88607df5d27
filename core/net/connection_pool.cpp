#include "core/net/connection_pool.h"

#include "core/net/websocket_connection.h"

namespace kneepoint {

ConnectionPool::ConnectionPool(Reactor& reactor, const std::vector<Endpoint>& endpoints, std::int64_t cap,
                               Connection::Listener& listener)
    : reactor_(reactor), cap_(cap), listener_(listener) {
    for (const Endpoint& each : endpoints) {
        pools_.push_back({&each});
    }
}

void ConnectionPool::follow_addresses(EndpointPools& pools) {
    pools.version = pools.endpoint->addresses->version();
    pools.current.clear();
    for (const QHostAddress& address : pools.endpoint->addresses->current()) {
        const auto known =
            std::ranges::find(pools.all, address, [](const AddressPool& each) { return each.route.address; });
        pools.current.push_back(known != pools.all.end() ? &*known
                                                         : &pools.all.emplace_back(AddressPool{
                                                               {&reactor_, pools.endpoint, address}}));
    }
}

std::optional<std::size_t> ConnectionPool::find_or_add(const QUrl& url, const EndpointMaker& maker) {
    constexpr std::size_t max_added = 200;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
        if (endpoint(index).serves(url)) {
            return index;
        }
    }
    if (added_.size() == max_added) {
        return std::nullopt;
    }
    pools_.push_back({&added_.emplace_back(maker.make(url))});
    return pools_.size() - 1;
}

ConnectionPool::AddressPool& ConnectionPool::next_pool(std::size_t endpoint) {
    EndpointPools& pools = pools_[endpoint];
    if (pools.version != pools.endpoint->addresses->version()) {
        follow_addresses(pools);
    }
    pools.next = pools.next < pools.current.size() ? pools.next : 0;
    return *pools.current[pools.next++];
}

// A balancer deals out connections and not requests, so one connection would measure one back end.
Connection* ConnectionPool::spread(AddressPool& pool) {
    constexpr int wanted_connections = 32;
    Connection* chosen = nullptr;
    if (const std::size_t count = pool.idle.size(); count > 0) {
        // The less busy of two, so that a slow or stalled connection gets less.
        pool.turn = (pool.turn + 1) % count;
        chosen = std::min(pool.idle[pool.turn], pool.idle[(pool.turn + count / 2) % count],
                          [](const Connection* one, const Connection* other) {
                              return one->exchanges() < other->exchanges();
                          });
    }
    const bool may_grow = pool.route.connections < wanted_connections && size() + std::ssize(pools_) <= cap_;
    if (chosen == nullptr || (may_grow && !chosen->is_idle())) {
        return open(pool, nullptr);
    }
    if (may_grow) {
        open(pool, nullptr)->connect_ahead();
    }
    return chosen;
}

Connection* ConnectionPool::acquire(std::size_t endpoint, Connection::IdleList* own) {
    if (own != nullptr) {
        const Endpoint* wanted = pools_[endpoint].endpoint;
        const auto kept =
            std::ranges::find(*own, wanted, [](const Connection* each) { return each->route.endpoint; });
        if (kept == own->end()) {
            return open(next_pool(endpoint), own);
        }
        Connection* connection = *kept;
        set_room(*connection, false);
        return connection;
    }
    AddressPool& pool = next_pool(endpoint);
    if (pool.route.endpoint->version == HttpVersion::Http2) {
        return spread(pool);
    }
    if (pool.idle.empty()) {
        return open(pool, nullptr);
    }
    Connection* connection = pool.idle.back();
    set_room(*connection, false);
    return connection;
}

Connection* ConnectionPool::acquire_fresh(std::size_t endpoint, Connection::IdleList* own) {
    // The streams of a lost HTTP/2 connection go to the others, which the server would end with a GOAWAY.
    const bool multiplexed = pools_[endpoint].endpoint->version == HttpVersion::Http2;
    return multiplexed ? acquire(endpoint, own) : open(next_pool(endpoint), own);
}

bool ConnectionPool::would_grow(std::size_t endpoint) const {
    const EndpointPools& pools = pools_[endpoint];
    const AddressPool* pool =
        pools.current.empty() ? nullptr : pools.current[pools.next < pools.current.size() ? pools.next : 0];
    return pool != nullptr && pool->idle.empty() && pool->route.keeps_alive && pool->route.connections > 0;
}

void ConnectionPool::grow_ahead(std::size_t endpoint, int wanted) {
    const std::vector<AddressPool*>& pools = pools_[endpoint].current;
    for (AddressPool* pool : pools) {
        // Those that the server refuses or closes are not replaced.
        if (pool->route.keeps_alive &&
            std::max(pool->route.connections, pool->opened_ahead) * std::ssize(pools) < wanted &&
            2 * size() < cap_) {
            ++pool->opened_ahead;
            open(*pool, nullptr)->connect_ahead();
            return;
        }
    }
}

Connection* ConnectionPool::open(AddressPool& pool, Connection::IdleList* own) {
    if (size() >= cap_ && !evict_idle()) {
        return nullptr;
    }
    const Endpoint& endpoint = *pool.route.endpoint;
    auto created = endpoint.protocol == Protocol::WebSocket
                       ? std::make_unique<WebSocketConnection>(pool.route, listener_)
                   : endpoint.version == HttpVersion::Http2 ? make_http2_connection(pool.route, listener_)
                                                            : make_http1_connection(pool.route, listener_);
    Connection* connection = created.get();
    connection->idle_list = own != nullptr ? own : &pool.idle;
    open_.emplace(connection, std::move(created));
    ++pool.route.connections;
    peak_ = std::max(peak_, size());
    return connection;
}

bool ConnectionPool::evict_idle() {
    for (EndpointPools& pools : pools_) {
        for (AddressPool& pool : pools.all) {
            const auto idle = std::ranges::find_if(pool.idle, &Connection::is_idle);
            if (Connection* unused = idle != pool.idle.end() ? *idle : pool.route.watched) {
                retire(*unused);
                return true;
            }
        }
    }
    return false;
}

void ConnectionPool::set_room(Connection& connection, bool has_room) {
    if (connection.idle_list == nullptr || std::exchange(connection.is_listed, has_room) == has_room) {
        return;
    }
    Connection::IdleList& idle = *connection.idle_list;
    if (has_room) {
        idle.push_back(&connection);
    } else {
        idle.erase(std::find(idle.rbegin(), idle.rend(), &connection).base() - 1);
    }
}

void ConnectionPool::retire(Connection& connection) {
    if (auto entry = open_.extract(&connection)) {
        set_room(connection, false);
        connection.idle_list = nullptr;
        Route& route = connection.route;
        route.watched = route.watched == &connection ? nullptr : route.watched;
        --route.connections;
        retired_.push_back(std::move(entry.mapped()));
    }
}

} // namespace kneepoint
