#include "tests/support/accuracy.h"

#include "core/analysis/fitting.h"
#include "core/experiments/linearity.h"
#include "core/stats/descriptive.h"
#include "tests/support/simulated_prober.h"

namespace kneepoint::test {

namespace {

std::array<Profile, 2> unseen_loads(double capacity) {
    return {shape_of(LoadShape::Trapezoid, 1.5 * capacity), shape_of(LoadShape::Spike, 2.5 * capacity)};
}

/// Every second counts, and the scale is the true capacity.
double error_of(const Simulation& simulation, const Run& measured, double capacity) {
    return score_of(simulation, measured, {.capacity = Estimate{capacity}})->throughput_error;
}

} // namespace

QString name_of(ServerKind kind) {
    return std::array{"constant", "limiter", "random", "heavy tail", "collapse", "pool", "distant"}.at(
        static_cast<std::size_t>(kind));
}

QString name_of(LoadShape shape) {
    return std::array{"ramp", "steps", "trapezoid", "spike"}.at(static_cast<std::size_t>(shape));
}

SimulatedServer server_of(ServerKind kind, double capacity, int seed) {
    using Service = SimulatedServer::Service;
    constexpr int workers = 8;
    const double service_s = workers / capacity;
    SimulatedServer server{.backends = {{workers, service_s}},
                           .queue = std::array{0.5 * capacity, 2 * capacity, HUGE_VAL}.at(seed % 3)};
    switch (kind) {
    case ServerKind::Constant:
        break;
    case ServerKind::Limiter:
        server.backends = {{64, 0.005}};
        server.limit_per_s = capacity;
        server.burst = 0.1 * capacity;
        break;
    case ServerKind::Random:
        server.service = Service::Exponential;
        break;
    case ServerKind::HeavyTail:
        server.service = Service::HeavyTail;
        break;
    case ServerKind::Collapse:
        server.service = Service::Exponential;
        server.slowdown = 1 / capacity;
        break;
    case ServerKind::Pool:
        server.service = Service::Exponential;
        server.queue = 0;
        break;
    case ServerKind::Distant:
        server.backends = {{workers / 2, service_s * 3 / 4}, {workers / 2, service_s * 3 / 2}};
        server.network_s = 0.04;
        server.network_jitter_s = 0.005;
    }
    return server;
}

Profile shape_of(LoadShape shape, double peak) {
    const std::array<Profile, 4> outlines{
        Profile({{0, 0}, {60, 1}}),
        Profile({{0, 0.15},
                 {10, 0.15},
                 {10, 0.3},
                 {20, 0.3},
                 {20, 0.4},
                 {30, 0.4},
                 {30, 0.65},
                 {40, 0.65},
                 {40, 0.8},
                 {50, 0.8},
                 {50, 1},
                 {60, 1}}),
        Profile({{0, 0}, {24, 1}, {30, 1}, {54, 0}, {60, 0}}),
        Profile({{0, 0.2}, {20, 0.2}, {22, 1}, {30, 1}, {32, 0.2}, {60, 0.2}})};
    return outlines.at(static_cast<std::size_t>(shape)).scaled(1, peak);
}

SharedReport simulated_run(const SimulatedServer& server, const Profile& load, int seed) {
    return analyse(server.run(
        plan_with({{}}, RateLoad{load, {seed % 2 == 0 ? Spacing::Even : Spacing::Poisson}}), seed));
}

CapacityAccuracy capacity_accuracy(ServerKind kind, double capacity, LoadShape shape, int seeds) {
    std::vector<double> errors;
    double held = 0;
    for (int seed = 0; seed < seeds; ++seed) {
        const auto point = simulated_run(server_of(kind, capacity, seed), shape_of(shape, 2 * capacity), seed)
                               ->verdict.breaking_point;
        errors.push_back(point ? std::abs(point->value / capacity - 1) : 1);
        held += point && point->low <= capacity && capacity <= point->high ? 1 : 0;
    }
    return {quantile(errors, 0.9), held / seeds};
}

void add_errors(SimulatedServer& server, int /*seed*/) {
    server.error_share = 0.01;
}

void add_stall(SimulatedServer& server, int seed) {
    server.stall_at_s = 3 + 1.4 * seed;
    server.stall_for_s = 1 + seed / 3 % 3;
}

double share_reached(const std::vector<ServerKind>& kinds, double capacity, double peak_share,
                     const std::function<void(SimulatedServer&, int)>& change, int seeds) {
    std::vector<double> reached;
    for (const ServerKind kind : kinds) {
        for (int seed = 0; seed < seeds; ++seed) {
            SimulatedServer server = server_of(kind, capacity, seed);
            if (change) {
                change(server, seed);
            }
            reached.push_back(simulated_run(server, shape_of(LoadShape::Ramp, peak_share * capacity), seed)
                                      ->verdict.breaking_point
                                  ? 1
                                  : 0);
        }
    }
    return mean(reached);
}

std::map<const Model*, double> prediction_errors(ServerKind kind, double capacity) {
    std::map<const Model*, std::vector<double>> errors;
    for (int seed = 0; seed < seeds_a_case; ++seed) {
        const SimulatedServer server = server_of(kind, capacity, seed);
        const Predictor predictor =
            predictor_of(*simulated_run(server, shape_of(LoadShape::Ramp, 2 * capacity), seed)).value();
        for (const Profile& unseen : unseen_loads(capacity)) {
            const SharedReport measured = simulated_run(server, unseen, seed + 1000);

            for (const Simulation& each :
                 predict(predictor, unseen, Client(measured->run.plan)).simulations) {
                errors[each.model].push_back(error_of(each, measured->run, capacity));
            }
            errors[nullptr].push_back(errors[predictor.fits.front().model].back());
        }
    }
    std::map<const Model*, double> p90;
    for (const auto& [model, values] : errors) {
        p90[model] = quantile(values, 0.9);
    }
    return p90;
}

double rerun_error(ServerKind kind, double capacity) {
    std::vector<double> errors;
    for (int seed = 0; seed < seeds_a_case; ++seed) {
        const SimulatedServer server = server_of(kind, capacity, seed);
        for (const Profile& unseen : unseen_loads(capacity)) {
            Simulation rerun{.duration_s = unseen.duration_s()};
            const SharedReport first = simulated_run(server, unseen, seed + 2000);
            for (const Second& second : first->run.series) {
                rerun.seconds.push_back({.ok = static_cast<double>(second.completed_here.ok)});
            }
            errors.push_back(error_of(rerun, simulated_run(server, unseen, seed + 1000)->run, capacity));
        }
    }
    return quantile(errors, 0.9);
}

double share_misjudged(const std::vector<ServerKind>& kinds, double capacity, double rate_share,
                       bool expected) {
    std::vector<double> wrong;
    for (const ServerKind kind : kinds) {
        for (int seed = 0; seed < seeds_a_case; ++seed) {
            SimulatedProber prober(server_of(kind, capacity, seed), seed);
            wrong.push_back(test_linearity(prober, {rate_share * capacity}).value().linear == expected ? 0
                                                                                                       : 1);
        }
    }
    return mean(wrong);
}

} // namespace kneepoint::test
