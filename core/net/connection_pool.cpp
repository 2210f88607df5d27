#include "core/net/connection_pool.h"

namespace kneepoint {

ConnectionPool::ConnectionPool(const std::vector<Endpoint>& endpoints, std::int64_t cap,
                               Connection::Listener& listener)
    : cap_(cap), listener_(listener) {
    for (const Endpoint& each : endpoints) {
        add_pools(each);
    }
}

void ConnectionPool::add_pools(const Endpoint& endpoint) {
    EndpointPools& pools = pools_.emplace_back();
    for (const QHostAddress& address : endpoint.addresses) {
        pools.all.push_back({{&endpoint, address}});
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
    add_pools(added_.emplace_back(maker.make(url)));
    return pools_.size() - 1;
}

ConnectionPool::AddressPool& ConnectionPool::next_pool(std::size_t endpoint) {
    EndpointPools& pools = pools_[endpoint];
    AddressPool& pool = pools.all[pools.next];
    pools.next = pools.next + 1 == pools.all.size() ? 0 : pools.next + 1;
    return pool;
}

Connection* ConnectionPool::acquire(std::size_t endpoint, Connection::IdleList* own) {
    if (own != nullptr) {
        const Endpoint* wanted = pools_[endpoint].all.front().route.endpoint;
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
    if (pool.idle.empty()) {
        return open(pool, nullptr);
    }
    Connection* connection = pool.idle.back();
    set_room(*connection, false);
    return connection;
}

Connection* ConnectionPool::acquire_fresh(std::size_t endpoint, Connection::IdleList* own) {
    // All the streams of a lost HTTP/2 connection share one replacement.
    const bool multiplexed = pools_[endpoint].all.front().route.endpoint->version == HttpVersion::Http2;
    return multiplexed ? acquire(endpoint, own) : open(next_pool(endpoint), own);
}

Connection* ConnectionPool::open(AddressPool& pool, Connection::IdleList* own) {
    if (size() >= cap_ && !evict_idle()) {
        return nullptr;
    }
    auto created =
        (pool.route.endpoint->version == HttpVersion::Http2 ? make_http2_connection
                                                            : make_http1_connection)(pool.route, listener_);
    Connection* connection = created.get();
    connection->idle_list = own != nullptr ? own : &pool.idle;
    open_.emplace(connection, std::move(created));
    peak_ = std::max(peak_, size());
    return connection;
}

bool ConnectionPool::evict_idle() {
    for (EndpointPools& pools : pools_) {
        for (AddressPool& pool : pools.all) {
            if (!pool.idle.empty() && pool.idle.front()->is_idle()) {
                retire(*pool.idle.front());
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
        retired_.push_back(std::move(entry.mapped()));
    }
}

} // namespace kneepoint
