#pragma once

#include "core/experiments/prober.h"
#include "core/plan/limits.h"
#include "core/plan/patience.h"
#include "tests/support/simulated_client.h"
#include "tests/support/simulated_server.h"

namespace kneepoint::test {

/// Each probe finds a fresh simulated server, and takes simulated time.
class SimulatedProber final : public Prober {
public:
    SimulatedProber(SimulatedServer server, int seed, Plan plan = plan_with({{}}))
        : server_(std::move(server)), plan_(std::move(plan)), seed_(seed * 1000ULL) {}

    Result<SharedReport> send(const Probe& probe) override {
        Plan plan = plan_;
        share_load(plan, RateLoad{probe.profile, arrivals_of(plan)});
        if (probe.is_patient) {
            set_patience(plan, limits::timeout_s, 0);
        }
        SimulatedClient client(server_, plan, ++seed_);
        for (int second = 1; probe.ends_when && second < probe.profile.duration_s(); ++second) {
            if (const SharedReport so_far = analyse(client.run_until(std::chrono::seconds(second)));
                probe.ends_when(*so_far)) {
                elapsed_s_ += second;
                return so_far;
            }
        }
        Run run = client.finish();
        elapsed_s_ += std::min(run.info.observed_s, run.info.duration_s + probe.drain_s);
        return analyse(std::move(run));
    }

    bool settle(double /*quick_ms*/, double /*limit_s*/) override { return true; }
    double elapsed_s() const override { return elapsed_s_; }
    bool is_stopped() const override { return false; }

private:
    SimulatedServer server_;
    Plan plan_;
    std::uint64_t seed_;
    double elapsed_s_ = 0;
};

} // namespace kneepoint::test
