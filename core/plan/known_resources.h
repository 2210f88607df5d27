#pragma once

#include "core/plan/monitor.h"

namespace kneepoint {

/// The resources that are recognised with no set-up. docs/causes.md lists them.
const std::vector<ResourceRule>& known_resources();

} // namespace kneepoint
