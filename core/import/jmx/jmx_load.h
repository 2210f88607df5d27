#pragma once

#include "core/import/jmx/jmx_pacing.h"

namespace kneepoint::jmx {

struct Load {
    Scenario scenario;
    std::vector<Request> steps;
};

/// The scenario that sends the same load as the group. Its profile is empty if the group sends nothing.
/// `together` are the groups that run at the same time, including this one.
Load load_of(const Group& group, std::span<const Group> together, double timeout_s, Values& values);

} // namespace kneepoint::jmx
