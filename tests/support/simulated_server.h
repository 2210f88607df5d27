#pragma once

#include "core/metrics/run.h"
#include "tests/support/plans.h"

namespace kneepoint::test {

/// A server in simulated time, followed request by request. It shares no code with the models that it tests.
///
/// A request passes the rate limiter, then takes its turn at one resource. Without `steps`, that is the pool
/// of `backends`. With them, each step names its own among `resources`.
struct SimulatedServer {
    /// How the work of one request varies about its mean.
    enum class Service { Constant, Exponential, HeavyTail };

    struct Backend {
        int workers = 8;
        double service_s = 0.08;
    };

    struct Resource {
        enum class Kind {
            /// One request for each worker, first come first served.
            Workers,
            /// Processor sharing: all requests advance together, on `workers` cores.
            SharedCpu
        };

        int workers = 8;
        Kind kind = Kind::Workers;
        /// Places for more requests than `workers`. Past them the response is 503.
        double queue = INFINITY;
        /// A request that has waited this long for a worker gets 503, and costs no work.
        double max_wait_s = INFINITY;
        /// How late the 503 of a full queue of workers comes. Past the timeout, that is no response at all.
        double refusal_delay_s = 0;
    };

    struct Step {
        /// An index into `resources`. Without one, the step is a plain delay.
        std::optional<std::size_t> resource;
        /// The mean work of one request.
        double cost_s = 0;
        /// Whether the rate limiter counts it.
        bool limited = true;
    };

    /// From `at_s` on, every backend and resource has `factor` times its first number of workers, rounded.
    struct Scaling {
        double at_s = 0;
        double factor = 1;

        int applied_to(int workers) const { return static_cast<int>(std::lround(workers * factor)); }
    };

    /// A request goes to the first worker that is free, whichever backend it is on.
    std::vector<Backend> backends = std::vector<Backend>(1);
    Service service = Service::Constant;
    /// Waiting places for the `backends`. Past them the response is 503.
    double queue = INFINITY;
    /// A token bucket in front, in requests a second.
    double limit_per_s = INFINITY;
    double burst = 5;
    int limit_status = 429;
    /// The limiter paces requests to its rate, and rejects only when `burst` of them wait.
    bool limit_delays = false;
    /// Work takes this much longer, as a fraction, for each request that waits.
    double slowdown = 0;
    /// The share of responses that are 500, whatever the load.
    double error_share = 0;
    /// All work stands still for a while, as in a garbage collection.
    double stall_at_s = 0;
    double stall_for_s = 0;
    /// The period of the stall, which must be above its length. With 0, it happens once.
    double stall_every_s = 0;
    /// Work takes five times as long at first, and its usual time from here on.
    double warm_at_s = 0;
    /// From here on every response is 401.
    double login_ends_s = INFINITY;
    double network_s = 0.001;
    double network_jitter_s = 0;

    std::vector<Resource> resources;
    /// One for each of the plan's requests, or none.
    std::vector<Step> steps;
    /// A proxy responds with 504 after this long, and the server still does the work.
    double proxy_timeout_s = INFINITY;
    /// In order of time.
    std::vector<Scaling> scalings;
    /// Requests under way are reset, and connections are refused for a while.
    double outage_at_s = INFINITY;
    double outage_for_s = 0;
    /// An outage that never ends.
    double dies_at_s = INFINITY;
    /// Further work for each megabyte of a body that grows.
    double s_per_mb = 0;

    /// For a plan of one request.
    double capacity() const;
    /// The true breaking point in VU/s, by the utilisation law: the rate at which the first resource, or the
    /// limiter, is fully used. It counts the scaling in force at `time_s` and the time lost to periodic
    /// stalls, but no cold start, slowdown or outage. Scenarios count by `shares_of(plan)`, which is not
    /// their share of the VUs where concurrent users go through them at different speeds.
    double capacity(const Plan& plan, double time_s = 0) const;
    /// The steps that use what is full at that rate.
    std::vector<std::size_t> bottleneck_steps(const Plan& plan, double time_s = 0) const;

    /// What a run of the plan would measure, through the real ledger and collector.
    Run run(const Plan& plan, std::uint64_t seed) const;
    /// The same run as a run file. A higher seed makes it a later run.
    void store(const Plan& plan, std::uint64_t seed, const QString& path) const;
    /// The same run as it looked live at each of these rising times, with requests still in flight.
    std::vector<Run> live_runs(const Plan& plan, std::uint64_t seed,
                               const std::vector<double>& times_s) const;
    Run live_run(const Plan& plan, std::uint64_t seed, double time_s) const;
};

} // namespace kneepoint::test
