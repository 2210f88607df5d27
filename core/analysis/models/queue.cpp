#include "core/analysis/models/fluid_queue.h"

namespace kneepoint {
namespace {

ModelResponse queue_response(const Parameters& parameters, const Profile& profile, const Client& client) {
    Parameters plain = parameters;
    plain.burst = plain.slowdown = 0;
    return fluid_response(plain, profile, client);
}

} // namespace

extern const Model queue_model{
    .id = ModelId::Queue,
    .respond = queue_response,
    .starts = [](const InitialEstimates& initial) { return std::vector{initial.seen}; },
    .free = {&Parameters::queue, &Parameters::proxy_timeout_s}};

} // namespace kneepoint
