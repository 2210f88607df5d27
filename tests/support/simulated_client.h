#pragma once

#include "core/engine/arrivals.h"
#include "core/metrics/collector.h"
#include "tests/support/simulated_service.h"

#include <queue>

namespace kneepoint::test {

/// Follows a plan in simulated time as the engine does in real time. Its only limit is the plan's own
/// `max_connections`, if it has one.
class SimulatedClient {
public:
    SimulatedClient(const SimulatedServer& server, const Plan& plan, std::uint64_t seed);
    Q_DISABLE_COPY_MOVE(SimulatedClient)

    Run run_until(Nanos time);
    Run finish();
    Collector& collector() { return collector_; }

private:
    /// The arrivals of the plan, or of one scenario.
    struct Stream {
        std::unique_ptr<Arrivals> arrivals;
        std::optional<std::size_t> scenario;
    };

    /// A user, with the VU that it is in. The user of a rate has only one.
    struct Vu {
        const Stream* stream = nullptr;
        std::int64_t user = 0;
        std::size_t scenario = 0;
        int vus_done = 0;
        /// The user has sent its `once` steps.
        bool is_returning = false;
        Nanos planned{};
        int loops_left = 1;
        VuTimes times;
        std::size_t step = 0;
        Nanos step_began{};
        /// Of the step's request, which is sent again after any failure.
        Nanos try_began{};
        int retries = 0;
        /// The number of the request whose outcome is not yet known, or 0.
        std::int64_t awaited = 0;
        // These follow from the outcome.
        std::optional<Cause> failure;
        std::optional<std::size_t> next_step;
        Nanos think{};
    };

    struct Event {
        enum class Kind { StepEnds, StepBegins, TryBegins, UserReturns };

        Nanos time;
        /// Events at one time keep their order.
        std::int64_t order;
        Kind kind;
        std::size_t vu;

        bool operator>(const Event& other) const {
            return std::tie(time, order) > std::tie(other.time, other.order);
        }
    };

    void advance(Nanos until);
    const Stream* next_stream() const;
    Nanos next_deadline();
    void schedule(Nanos time, Event::Kind kind, std::size_t vu);
    void handle(const Event& event);

    void arrive(const Stream& stream);
    std::size_t scenario_for(std::int64_t user);
    void come_back(std::size_t index, Nanos now);
    void start_vu(std::size_t index, Nanos due);
    std::optional<std::size_t> step_from(Vu& vu, std::size_t step) const;
    void begin_step(std::size_t index, Nanos now);
    void begin_try(std::size_t index, Nanos now);
    bool take_connection(Nanos now);
    void withdraw(std::size_t index, Nanos now);
    void take_response(const Job& job, double at_s, std::optional<Cause> failure);
    void settle(std::size_t index, double latency_s, std::optional<Cause> failure);
    Nanos draw_think(std::size_t step);
    void end_step(std::size_t index, Nanos now);
    void end_vu(std::size_t index, Nanos now);

    std::optional<std::size_t> recorded_scenario(const Vu& vu) const;
    /// Records the users and connections up to now, before either changes.
    void note_health(Nanos now);
    void count_users(Nanos now, int change);
    Run report(RunState state, Nanos now);

    const SimulatedServer& server_;
    const Plan& plan_;
    std::vector<Request> requests_;
    std::vector<const Node*> nodes_;
    std::vector<Steps> scenarios_;
    bool counts_steps_;
    Nanos load_end_;
    /// The client's timeout, or the proxy's where that comes first.
    double timeout_s_;
    Cause timeout_cause_;
    std::mt19937_64 random_;
    SimulatedService service_;
    Recorder recorder_{0};
    Collector collector_;

    std::vector<Stream> streams_;
    /// Weighted round robin: each scenario's share, how far it is behind that, and each user's scenario.
    std::vector<double> shares_;
    std::vector<double> owed_;
    std::vector<std::size_t> scenario_by_user_;

    std::vector<Vu> vus_;
    std::vector<std::size_t> spare_vus_;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    /// Requests whose outcome was not known at once, in the order in which they time out.
    std::deque<Job> pending_;
    std::int64_t events_made_ = 0;
    std::int64_t requests_sent_ = 0;
    /// No concurrent user will start another VU.
    bool users_are_done_ = false;
    Nanos last_user_start_{-1};
    Nanos last_end_{};
    std::int64_t users_ = 0;
    std::int64_t in_flight_ = 0;
    /// They stay open once made. Counted only under a cap.
    std::int64_t connections_ = 0;
    Nanos noted_until_{};
};

} // namespace kneepoint::test
