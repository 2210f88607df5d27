#include "core/analysis/models/model.h"

namespace kneepoint {
namespace {

/// y(t) = x(t) - x(t - n0), clamped at zero. It fits a ramp as well as saturation does, and then claims that
/// twice the load gives twice the capacity, and that a held load gives none.
ModelResponse lti_response(const Parameters& parameters, const Profile& profile, const Client& /*client*/) {
    std::vector<double> ok = area_by_second(profile);
    const auto delay_s =
        parameters.lti_delay_s ? parameters.lti_delay_s : profile.first_time_at_least(parameters.capacity);
    if (delay_s) {
        std::ranges::transform(ok, area_by_second(profile, *delay_s), ok.begin(),
                               [](double now, double earlier) { return std::max(0.0, now - earlier); });
    }
    return instant_response(profile, ok);
}

std::vector<Parameters> lti_starts(const InitialEstimates& initial) {
    return {{.capacity = initial.seen.capacity,
             .lti_delay_s = initial.profile.first_time_at_least(initial.seen.capacity)}};
}

} // namespace

extern const Model lti_model{
    .id = ModelId::Lti, .is_lti = true, .respond = lti_response, .starts = lti_starts};

} // namespace kneepoint
