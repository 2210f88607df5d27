#pragma once

#include "core/report/report.h"
#include "tests/support/simulated_server.h"

/// The measurements that tests assert and `./dev bench` prints. Seeds are fixed, so each always gives the
/// same.
namespace kneepoint::test {

constexpr int seeds_a_case = 40;

enum class ServerKind { Constant, Limiter, Random, HeavyTail, Collapse, Pool, Distant };
enum class LoadShape { Ramp, Steps, Trapezoid, Spike };

inline const std::vector server_kinds{ServerKind::Constant,  ServerKind::Limiter,  ServerKind::Random,
                                      ServerKind::HeavyTail, ServerKind::Collapse, ServerKind::Pool,
                                      ServerKind::Distant};

QString name_of(ServerKind kind);
QString name_of(LoadShape shape);

/// Seeds differ in more than chance: in the queue's bound, and in even or Poisson arrivals.
SimulatedServer server_of(ServerKind kind, double capacity, int seed);
/// About a minute. But for the spike, each spends half its time in overload if `peak` is twice the capacity.
Profile shape_of(LoadShape shape, double peak);
SharedReport simulated_run(const SimulatedServer& server, const Profile& load, int seed);

struct CapacityAccuracy {
    /// Relative. A run with no breaking point counts as an error of 1.
    double p90_error = 0;
    /// The share of intervals that hold the truth.
    double coverage = 0;
};

CapacityAccuracy capacity_accuracy(ServerKind kind, double capacity, LoadShape shape,
                                   int seeds = seeds_a_case);

/// 1% of responses fail, whatever the load.
void add_errors(SimulatedServer& server, int seed);
/// One to three seconds, at a time that depends on the seed.
void add_stall(SimulatedServer& server, int seed);

/// The share of ramps to `peak_share` of the capacity that give a breaking point.
double share_reached(const std::vector<ServerKind>& kinds, double capacity, double peak_share,
                     const std::function<void(SimulatedServer&, int seed)>& change = {},
                     int seeds = seeds_a_case);

/// Fitted on a ramp, and scored on a trapezoid and a spike: the p90 of the throughput's root mean square
/// error, as a share of the capacity. A null model stands for the chosen one.
std::map<const Model*, double> prediction_errors(ServerKind kind, double capacity);

/// The same figure for a second real run in place of a model: the server's own noise.
double rerun_error(ServerKind kind, double capacity);

/// The share of linearity tests up to `rate_share` of the capacity whose verdict is not `expected`.
double share_misjudged(const std::vector<ServerKind>& kinds, double capacity, double rate_share,
                       bool expected);

} // namespace kneepoint::test
