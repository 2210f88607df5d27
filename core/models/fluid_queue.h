#pragma once

#include "core/models/model.h"

namespace kneepoint {

/// A queue of VUs as a fluid, with a bound, a burst allowance and a slowdown. Work that takes longer than the
/// timeout fails, but still uses the server.
Response fluid_response(const Parameters& parameters, const Profile& profile, double timeout_s);

} // namespace kneepoint
