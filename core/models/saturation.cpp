#include "core/models/model.h"

namespace kneepoint {
namespace {

/// y = min(x, q): the simplest true picture of a server, and not a linear one.
std::vector<double> throughput(const ModelParameters& parameters, const Profile& profile) {
    return area_by_second(profile.capped_at(parameters.capacity));
}

} // namespace

extern const Model saturation_model{"saturation", "saturation", throughput};

} // namespace kneepoint
