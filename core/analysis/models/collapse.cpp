#include "core/analysis/models/fluid_queue.h"

namespace kneepoint {
namespace {

/// A queue whose server slows as its backlog grows.
ModelResponse collapse_response(const Parameters& parameters, const Profile& profile, const Client& client) {
    Parameters slowing = parameters;
    slowing.burst = 0;
    return fluid_response(slowing, profile, client);
}

std::vector<Parameters> collapse_starts(const InitialEstimates& initial) {
    std::vector<Parameters> all;
    // A quick collapse hides the top of its capacity, so the fit starts on both sides of the best rate seen.
    for (const double factor : initial.collapses ? std::vector{0.95, 1.1, 1.25} : std::vector{1.0}) {
        constexpr double slight_slowdown = 0.01;
        Parameters& start = all.emplace_back(initial.seen);
        start.capacity = factor * initial.best_rate;
        start.slowdown = std::max(slight_slowdown, (start.capacity / initial.lowest_rate - 1) *
                                                       start.capacity / std::max(1.0, initial.backlog));
    }
    return all;
}

} // namespace

extern const Model collapse_model{
    .id = ModelId::Collapse,
    .suits = [](const InitialEstimates& seen) { return seen.collapses; },
    .respond = collapse_response,
    .starts = collapse_starts,
    .free = {&Parameters::capacity, &Parameters::slowdown, &Parameters::queue, &Parameters::proxy_timeout_s}};

} // namespace kneepoint
