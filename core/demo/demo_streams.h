#pragma once

#include "core/serve/http_server.h"

#include <deque>
#include <list>

namespace kneepoint {

/// `/events` sends ten events, 100 ms apart. `/v1/chat/completions` is a language model that batches: it
/// makes a token for each of up to 8 chats in 10 ms and 2 ms more for each. An answer has 25 tokens, so it
/// serves 12.3 chats a second.
class DemoStreams {
public:
    explicit DemoStreams(Reactor& reactor) : reactor_(reactor), batch_timer_(reactor) {}

    struct BatchUse {
        std::size_t chats = 0;
        std::size_t waiting = 0;
    };

    static constexpr std::size_t batch_places = 8;

    /// Nothing before the first chat.
    std::optional<BatchUse> batch_use() const;
    /// False for any other path.
    bool take(const ServedRequest& request);

private:
    struct Chat {
        ServedRequest::Write write;
        int tokens = 0;
    };

    struct Feed {
        explicit Feed(Reactor& reactor) : timer(reactor) {}

        ServedRequest::Write write;
        Reactor::Timer timer;
        int sent = 0;
    };

    void send_event(std::list<Feed>::iterator feed, Clock::time_point due);
    void start_batch(Clock::time_point time);
    void end_batch(Clock::time_point time);

    Reactor& reactor_;
    std::list<Feed> feeds_;
    std::deque<Chat> waiting_;
    std::vector<Chat> batch_;
    Reactor::Timer batch_timer_;
    bool has_chatted_ = false;
};

} // namespace kneepoint
