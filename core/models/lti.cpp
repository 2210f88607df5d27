#include "core/models/model.h"

namespace kneepoint {
namespace {

/// y(t) = x(t) - x(t - n0), clamped at zero. It fits a ramp as well as saturation does, and then claims that
/// twice the load gives twice the capacity, and that a held load gives none.
std::vector<double> throughput(const ModelParameters& parameters, const Profile& profile) {
    std::vector<double> served = area_by_second(profile);
    const auto delay_s =
        parameters.lti_delay_s ? parameters.lti_delay_s : profile.first_time_at_least(parameters.capacity);
    if (delay_s) {
        std::ranges::transform(served, area_by_second(profile, *delay_s), served.begin(),
                               [](double now, double earlier) { return std::max(0.0, now - earlier); });
    }
    return served;
}

} // namespace

extern const Model lti_model{"lti", "LTI", throughput};

} // namespace kneepoint
