#include "core/analysis/models/model.h"

namespace kneepoint {
namespace {

/// y = min(x, q): the simplest true picture of a server, and not a linear one.
ModelResponse saturation_response(const Parameters& parameters, const Profile& profile,
                                  const Client& /*client*/) {
    const double kept = 1 - parameters.failure_share;
    std::vector<double> ok = area_by_second(profile.capped_at(parameters.capacity / kept));
    std::ranges::transform(ok, ok.begin(), [&](double served) { return served * kept; });
    return instant_response(profile, ok);
}

} // namespace

extern const Model saturation_model{
    .id = ModelId::Saturation, .respond = saturation_response, .starts = [](const InitialEstimates& initial) {
        const Parameters& seen = initial.seen;
        return std::vector<Parameters>{{seen.capacity, seen.failure_share, seen.light_ms}};
    }};

} // namespace kneepoint
