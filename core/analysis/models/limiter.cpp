#include "core/analysis/models/fluid_queue.h"

namespace kneepoint {
namespace {

/// A token bucket: nothing waits.
ModelResponse limiter_response(const Parameters& parameters, const Profile& profile, const Client& client) {
    Parameters bucket = parameters;
    bucket.queue = bucket.slowdown = 0;
    return fluid_response(bucket, profile, client);
}

std::vector<Parameters> limiter_starts(const InitialEstimates& initial) {
    // What the server let through above its limit is what its bucket held. The limit may be a little off.
    constexpr double margin = 0.01;
    double excess = 0;
    Parameters start = initial.seen;
    start.queue = start.proxy_timeout_s = INFINITY;
    start.burst = 1 + margin * start.capacity;
    for (const Second& second : initial.series) {
        excess = std::max(0.0, excess + static_cast<double>(second.completed_here.ok) -
                                   (1 + margin) * start.capacity);
        start.burst = std::max(start.burst, excess);
    }
    return {start};
}

} // namespace

extern const Model limiter_model{
    .id = ModelId::Limiter,
    .suits = [](const InitialEstimates& seen) { return !seen.queues && !seen.loses_by_chance; },
    .respond = limiter_response,
    .starts = limiter_starts,
    .free = {&Parameters::burst}};

} // namespace kneepoint
