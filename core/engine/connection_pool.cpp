#include "core/engine/connection_pool.h"

#include "core/engine/script.h"

namespace kneepoint {

ConnectionPool::ConnectionPool(const std::vector<Endpoint>& endpoints, std::int64_t cap,
                               Connection::Listener& listener)
    : endpoints_(endpoints), cap_(cap), listener_(listener), idle_(endpoints.size()) {}

Connection* ConnectionPool::acquire(std::size_t endpoint) {
    if (!has_idle(endpoint)) {
        return open(endpoint);
    }
    Connection* connection = idle_[endpoint].back();
    idle_[endpoint].pop_back();
    return connection;
}

Connection* ConnectionPool::open(std::size_t endpoint) {
    if (is_full()) {
        const auto spare = std::ranges::find_if(idle_, [](const auto& idle) { return !idle.empty(); });
        if (spare == idle_.end()) {
            return nullptr;
        }
        retire(*spare->front());
    }
    auto created = make_http1_connection(endpoints_[endpoint], listener_);
    Connection* connection = created.get();
    open_.emplace(connection, Entry{std::move(created), endpoint});
    return connection;
}

void ConnectionPool::make_idle(Connection& connection) {
    idle_[open_.at(&connection).endpoint].push_back(&connection);
}

void ConnectionPool::retire(Connection& connection) {
    if (auto entry = open_.extract(&connection)) {
        std::erase(idle_[entry.mapped().endpoint], &connection);
        retired_.push_back(std::move(entry.mapped().connection));
    }
}

} // namespace kneepoint
