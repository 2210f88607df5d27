#pragma once

#include "core/metrics/run.h"
#include "core/platform/reactor.h"

namespace kneepoint::test {

/// What a server does about one request.
struct Reply {
    QByteArray bytes;
    Nanos after{};
    std::optional<Socket::End> end;
    /// With these, `bytes` come at once, and then each piece at its time.
    std::vector<std::pair<Nanos, QByteArray>> pieces;
};

/// A network, a server and a clock that takes no real time, under the real engine. Each write must be one
/// request.
class SimulatedReactor final : public Reactor {
public:
    /// `serve` gets the time since the reactor was made. Without it, connections are refused.
    explicit SimulatedReactor(std::function<Reply(Nanos)> serve) : serve_(std::move(serve)) {}

    const char* name() const override { return "simulated"; }
    Clock::time_point now() const override { return Clock::time_point(time_); }
    std::unique_ptr<Socket> make_socket(Socket::Owner& owner) override;

    /// The thread stands still, as when the system runs something else.
    void pause(Nanos at, Nanos length) { pauses_.emplace(at, length); }
    std::int64_t connections() const { return connections_; }
    /// When each request reached the server.
    const std::vector<Nanos>& arrivals() const { return arrivals_; }

private:
    class SimulatedSocket;

    Round handle_events(Clock::time_point now, Clock::time_point until) override;
    std::size_t open_sockets() const override { return connections_; }

    std::function<Reply(Nanos)> serve_;
    Nanos time_{};
    std::multimap<Nanos, std::function<void()>> events_;
    std::map<Nanos, Nanos> pauses_;
    std::int64_t connections_ = 0;
    std::vector<Nanos> arrivals_;
};

/// Sends the plan's load from this thread.
Run run_on(Reactor& reactor, const Plan& plan);

} // namespace kneepoint::test
