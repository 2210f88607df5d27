#pragma once

#include "tests/support/simulated_server.h"

namespace kneepoint::test {

/// A server and a plan whose truth can be known from outside: the load stays well below the capacity, or is
/// well above it for long enough to use up any burst allowance.
struct RandomCase {
    std::uint64_t seed = 0;
    SimulatedServer server;
    Plan plan;
    /// The true breaking point, from 0.2 to 10,000 VU/s.
    double capacity = 0;
    /// Whether the load goes past it.
    bool overloads = false;
    /// The relative standard error that random service times leave in any estimate from this run.
    double sampling_error = 0;
    /// One line.
    QString description;

    Run run() const { return server.run(plan, seed); }
};

RandomCase random_case(std::uint64_t seed);

// These give the same case in another form, with its true capacity.

/// Every time is `factor` times as long, and every rate that much lower.
RandomCase slowed(RandomCase original, double factor);
/// Every pause after a step is that much longer.
RandomCase with_more_think(RandomCase original, double think_s);
/// The last scenario becomes two alike, which share its load.
RandomCase with_scenario_split(RandomCase original);
/// The first scenario begins with a step that uses no resource.
RandomCase with_free_step(RandomCase original);

} // namespace kneepoint::test
