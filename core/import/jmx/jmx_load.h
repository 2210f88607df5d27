#pragma once

#include "core/import/jmx/jmx_pacing.h"

namespace kneepoint::jmx {

struct Load {
    Scenario scenario;
    std::vector<Request> steps;
};

/// The scenario that sends what the group would. Its profile is empty where that is nothing. `together` are
/// the groups that run at the same time, itself among them.
Load load_of(const Group& group, std::span<const Group> together, double timeout_s, Values& values);

} // namespace kneepoint::jmx
