#pragma once

#include "core/analysis/models/model.h"

#include <functional>

namespace kneepoint {

/// The share that is rejected on arrival, of a load in VU/s.
using Loss = std::function<double(double load)>;

/// Follows VUs through their journey as a fluid. The steps that use the bottleneck share one queue, with a
/// bound, a burst allowance and a slowdown. A request that takes longer than its timeout fails or is retried,
/// but still uses the server.
ModelResponse fluid_response(const Parameters& parameters, const Profile& profile, const Client& client,
                             const Loss& loss = {});

} // namespace kneepoint
