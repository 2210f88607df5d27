#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// The request with the method and the headers that its protocol calls for.
Request as_sent(Request request, const Plan& plan);

} // namespace kneepoint
