#include "core/engine/connection_pool.h"

namespace kneepoint {

ConnectionPool::ConnectionPool(const std::vector<Endpoint>& endpoints, std::int64_t cap,
                               Connection::Listener& listener)
    : cap_(cap), listener_(listener) {
    for (const Endpoint& each : endpoints) {
        add_lanes(each);
    }
}

void ConnectionPool::add_lanes(const Endpoint& endpoint) {
    Lanes& lanes = lanes_.emplace_back();
    for (const QHostAddress& address : endpoint.addresses) {
        lanes.all.push_back({{&endpoint, address}});
    }
}

std::optional<std::size_t> ConnectionPool::find_or_add(const QUrl& url, const EndpointMaker& maker) {
    constexpr std::size_t most_added = 200;
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
        if (endpoint(index).serves(url)) {
            return index;
        }
    }
    if (added_.size() == most_added) {
        return std::nullopt;
    }
    add_lanes(added_.emplace_back(maker.make(url)));
    return lanes_.size() - 1;
}

ConnectionPool::Lane& ConnectionPool::next_lane(std::size_t endpoint) {
    Lanes& lanes = lanes_[endpoint];
    Lane& lane = lanes.all[lanes.next];
    lanes.next = lanes.next + 1 == lanes.all.size() ? 0 : lanes.next + 1;
    return lane;
}

Connection* ConnectionPool::acquire(std::size_t endpoint, Connection::Shelf* own) {
    if (own != nullptr) {
        const Endpoint* wanted = lanes_[endpoint].all.front().route.endpoint;
        const auto kept =
            std::ranges::find(*own, wanted, [](const Connection* each) { return each->route.endpoint; });
        if (kept == own->end()) {
            return open(next_lane(endpoint), own);
        }
        Connection* connection = *kept;
        set_room(*connection, false);
        return connection;
    }
    Lane& lane = next_lane(endpoint);
    if (lane.shelf.empty()) {
        return open(lane, nullptr);
    }
    Connection* connection = lane.shelf.back();
    set_room(*connection, false);
    return connection;
}

Connection* ConnectionPool::acquire_fresh(std::size_t endpoint, Connection::Shelf* own) {
    // All the streams of a lost HTTP/2 connection share its successor.
    const bool multiplexed = lanes_[endpoint].all.front().route.endpoint->version == HttpVersion::Http2;
    return multiplexed ? acquire(endpoint, own) : open(next_lane(endpoint), own);
}

Connection* ConnectionPool::open(Lane& lane, Connection::Shelf* own) {
    if (size() >= cap_ && !make_way()) {
        return nullptr;
    }
    auto created =
        (lane.route.endpoint->version == HttpVersion::Http2 ? make_http2_connection
                                                            : make_http1_connection)(lane.route, listener_);
    Connection* connection = created.get();
    connection->shelf = own != nullptr ? own : &lane.shelf;
    open_.emplace(connection, std::move(created));
    peak_ = std::max(peak_, size());
    return connection;
}

bool ConnectionPool::make_way() {
    for (Lanes& lanes : lanes_) {
        for (Lane& lane : lanes.all) {
            if (!lane.shelf.empty() && lane.shelf.front()->is_idle()) {
                retire(*lane.shelf.front());
                return true;
            }
        }
    }
    return false;
}

void ConnectionPool::set_room(Connection& connection, bool has_room) {
    if (connection.shelf == nullptr || std::exchange(connection.on_shelf, has_room) == has_room) {
        return;
    }
    Connection::Shelf& shelf = *connection.shelf;
    if (has_room) {
        shelf.push_back(&connection);
    } else {
        shelf.erase(std::find(shelf.rbegin(), shelf.rend(), &connection).base() - 1);
    }
}

void ConnectionPool::retire(Connection& connection) {
    if (auto entry = open_.extract(&connection)) {
        set_room(connection, false);
        connection.shelf = nullptr;
        retired_.push_back(std::move(entry.mapped()));
    }
}

} // namespace kneepoint
