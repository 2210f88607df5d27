#include "tests/support/simulated_server.h"

#include "core/store/run_file.h"
#include "tests/support/simulated_client.h"

namespace kneepoint::test {
namespace {

/// How often the mean VU sends each request. A step that fails at random ends its VU.
std::vector<double> visits_per_vu(const Plan& plan, double error_share) {
    std::vector<double> visits(step_count(plan));
    const std::vector<double> shares = shares_of(plan);
    const std::vector<Steps> scenarios = steps_by_scenario(plan);
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
        const bool closed = unit_of(load_of(plan, i)) == Unit::Users;
        const int loops = passes_of(plan, i);
        double reaching = shares[i];
        for (int loop = 0; loop < loops; ++loop) {
            for (std::size_t step = scenarios[i].first; step < scenarios[i].first + scenarios[i].count;
                 ++step) {
                if (!node_of(plan, {false, step}).once || (loop == 0 && !closed)) {
                    visits[step] += reaching;
                    reaching *= 1 - error_share;
                }
            }
        }
    }
    return visits;
}

/// Something that can be full: a resource, or the limiter.
struct Constraint {
    /// What it gives each second, and what a VU takes: seconds of work, or requests.
    double supply = 0;
    double demand = 0;
    std::vector<std::size_t> steps;

    double capacity() const { return demand > 0 ? supply / demand : INFINITY; }
};

Constraint tightest_constraint(const SimulatedServer& server, const Plan& plan, double time_s) {
    SimulatedServer::Scaling scaling;
    for (const SimulatedServer::Scaling& each : server.scalings) {
        scaling = each.at_s <= time_s ? each : scaling;
    }
    const double working_share = server.stall_every_s > 0 ? 1 - server.stall_for_s / server.stall_every_s : 1;

    Constraint limiter{server.limit_per_s};
    Constraint backends;
    for (const SimulatedServer::Backend& backend : server.backends) {
        backends.supply += working_share * scaling.applied_to(backend.workers) / backend.service_s;
    }
    std::vector<Constraint> all;
    all.reserve(server.resources.size() + 2);
    for (const SimulatedServer::Resource& resource : server.resources) {
        all.push_back({working_share * scaling.applied_to(resource.workers)});
    }

    const std::vector<double> visits = visits_per_vu(plan, server.error_share);
    for (std::size_t i = 0; i < visits.size(); ++i) {
        const auto use = [&](Constraint& constraint, double cost) {
            constraint.demand += visits[i] * cost;
            constraint.steps.push_back(i);
        };
        if (server.steps.empty() || server.steps.at(i).limited) {
            use(limiter, 1);
        }
        if (server.steps.empty()) {
            use(backends, 1);
        } else if (const SimulatedServer::Step& step = server.steps[i]; step.resource) {
            use(all.at(*step.resource), step.cost_s);
        }
    }
    all.insert(all.end(), {backends, limiter});
    return std::ranges::min(all, {}, &Constraint::capacity);
}

} // namespace

double SimulatedServer::capacity() const {
    return capacity(plan_with({{}}));
}

double SimulatedServer::capacity(const Plan& plan, double time_s) const {
    return tightest_constraint(*this, plan, time_s).capacity();
}

std::vector<std::size_t> SimulatedServer::bottleneck_steps(const Plan& plan, double time_s) const {
    return tightest_constraint(*this, plan, time_s).steps;
}

Run SimulatedServer::run(const Plan& plan, std::uint64_t seed) const {
    return SimulatedClient(*this, plan, seed).finish();
}

void SimulatedServer::store(const Plan& plan, std::uint64_t seed, const QString& path) const {
    SimulatedClient client(*this, plan, seed);
    RunInfo info = client.finish().info;
    info.started = QDateTime::fromSecsSinceEpoch(1'700'000'000 + static_cast<qint64>(seed));
    if (const auto stored = RunWriter::create(path, info, plan).value().commit(client.collector(), info, {});
        !stored) {
        qFatal("%s", qPrintable(stored.error().message));
    }
}

std::vector<Run> SimulatedServer::live_runs(const Plan& plan, std::uint64_t seed,
                                            const std::vector<double>& times_s) const {
    SimulatedClient client(*this, plan, seed);
    std::vector<Run> runs;
    runs.reserve(times_s.size());
    for (const double time_s : times_s) {
        runs.push_back(client.run_until(from_seconds(time_s)));
    }
    return runs;
}

Run SimulatedServer::live_run(const Plan& plan, std::uint64_t seed, double time_s) const {
    return SimulatedClient(*this, plan, seed).run_until(from_seconds(time_s));
}

} // namespace kneepoint::test
