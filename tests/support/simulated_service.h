#pragma once

#include "tests/support/simulated_resource.h"

#include <deque>

namespace kneepoint::test {

/// A `SimulatedServer` at work: its outages, its limiter, and the way to each step's resource.
class SimulatedService {
public:
    SimulatedService(const SimulatedServer& server, std::mt19937_64& random, Respond respond);
    Q_DISABLE_COPY_MOVE(SimulatedService)

    void accept(const Job& job);
    /// Handles the next event, if there is one by then.
    bool handle_event_by(double time_s);

private:
    struct Delayed {
        Job job;
        double until_s;
    };

    void limit(const Job& job);
    void serve(const Job& job, double now_s);
    void crash(double now_s);
    /// The start of the first outage after `time_s`.
    double crash_after_s(double time_s) const;

    const SimulatedServer& server_;
    Respond respond_;
    Work work_;
    std::vector<std::unique_ptr<SimulatedResource>> resources_;
    /// Below zero while requests are delayed.
    double tokens_;
    double refilled_s_ = 0;
    std::deque<Delayed> delayed_;
    std::size_t scalings_done_ = 0;
    double next_crash_s_;
};

} // namespace kneepoint::test
