#pragma once

#include "core/analysis/run.h"

namespace kneepoint::test {

/// A server in simulated time, followed request by request. It shares no code with the models that it tests.
struct SimulatedServer {
    enum class Service { Constant, Exponential, HeavyTail };

    struct Backend {
        int workers = 8;
        double service_s = 0.08;
    };

    /// A request goes to the first worker that is free, whichever backend it is on.
    std::vector<Backend> backends = std::vector<Backend>(1);
    Service service = Service::Constant;
    /// Waiting places. Past them the answer is 503.
    double queue = INFINITY;
    /// A token bucket in front, which answers 429.
    double limit_per_s = INFINITY;
    double burst = 5;
    /// Work takes this much longer, as a fraction, for each request that waits.
    double slowdown = 0;
    /// The share of answers that are 500, whatever the load.
    double error_share = 0;
    double stall_at_s = 0;
    double stall_for_s = 0;
    /// Work takes five times as long at first, and its usual time from here on.
    double warm_at_s = 0;
    /// From here on every answer is 401.
    double login_ends_s = INFINITY;
    double network_s = 0.001;
    double network_jitter_s = 0;

    double capacity() const;
    /// What a run of the plan would measure, through the real ledger and collector.
    Run run(const Plan& plan, std::uint64_t seed) const;
};

} // namespace kneepoint::test
