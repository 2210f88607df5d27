#include "core/analysis/models/fluid_queue.h"

#include <boost/math/special_functions/gamma.hpp>

namespace kneepoint {
namespace {

/// The share of random arrivals that find all `workers` busy, where `offered` would be busy with no limit.
double erlang_b(double workers, double offered) {
    // Far below the capacity the gamma functions overflow, and nothing is lost.
    if (offered < workers - 8 * std::sqrt(workers)) {
        return 0;
    }
    // Far into overload the gamma functions underflow, and the first terms of the series are exact enough.
    if (offered > workers + 20 * std::sqrt(workers) + 200) {
        return 1 - workers / (offered + offered / (offered - workers));
    }
    using Quick = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return boost::math::gamma_p_derivative(workers + 1, offered, Quick()) /
           boost::math::gamma_q(workers + 1, offered, Quick());
}

/// Workers with no queue. A burst finds them all busy, so VUs are lost well below the capacity.
ModelResponse pool_response(const Parameters& parameters, const Profile& profile, const Client& client) {
    const double workers = std::min(parameters.workers, 1e5);
    // The formula is slow, so it is worked out once for each of these steps up to the peak.
    constexpr double table_steps = 128;
    const double step = std::max(profile.peak(), 1e-9) / table_steps;
    std::vector<double> table;
    const auto loss = [&](double load) {
        const double place = std::min(load / step, 2 * table_steps);
        const auto below = static_cast<std::size_t>(place);
        while (table.size() < below + 2) {
            table.push_back(
                erlang_b(workers, workers * step * static_cast<double>(table.size()) / parameters.capacity));
        }
        return std::lerp(table[below], table[below + 1], place - std::floor(place));
    };
    Parameters admitted = parameters;
    admitted.capacity = std::numeric_limits<float>::max();
    return fluid_response(admitted, profile, client, loss);
}

std::vector<Parameters> pool_starts(const InitialEstimates& initial) {
    // A pool's plateau lies about this far below its capacity.
    constexpr double usual_gap = 1.1;
    Parameters start = initial.seen;
    start.queue = start.proxy_timeout_s = INFINITY;
    start.capacity *= usual_gap;
    start.workers = std::max(1.0, start.capacity * start.light_ms.value_or(LatencyFigures()).mean / 1000);
    return {start};
}

} // namespace

extern const Model pool_model{.id = ModelId::Pool,
                              .suits = [](const InitialEstimates& seen) { return seen.loses_by_chance; },
                              .respond = pool_response,
                              .starts = pool_starts,
                              .free = {&Parameters::capacity, &Parameters::workers}};

} // namespace kneepoint
