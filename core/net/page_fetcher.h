#pragma once

#include "core/net/connection_pool.h"
#include "core/net/endpoint.h"
#include "core/platform/readiness_reactor.h"
#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

/// Fetches pages from one origin, one at a time, over a connection that it keeps open: a new one may have to
/// wait behind the load.
class PageFetcher final : Connection::Listener {
public:
    struct Page {
        int status = 0;
        Response response;
        Clock::time_point asked_at;
        Clock::time_point answered_at;
    };

    explicit PageFetcher(const Endpoint& endpoint)
        : endpoints_{endpoint}, pool_(*reactor_, endpoints_, 2, *this) {}

    /// Blocks until the response is whole. An error's message is the end of a sentence.
    Result<Page> fetch(const MessageParts& request, Nanos timeout, const StopFlag& stop);

private:
    void connected(Nanos /*handshake*/) override {}
    void secured(Nanos /*handshake*/) override {}
    void set_room(Connection& connection, bool has_room) override {
        ConnectionPool::set_room(connection, has_room);
    }
    void closed(Connection& connection) override { pool_.retire(connection); }
    void exchange_ended(Exchange& /*exchange*/, const ExchangeResult& ending) override { ending_ = ending; }

    std::unique_ptr<Reactor> reactor_ = make_readiness_reactor();
    std::vector<Endpoint> endpoints_;
    ConnectionPool pool_;
    std::optional<ExchangeResult> ending_;
};

} // namespace kneepoint
