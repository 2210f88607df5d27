#pragma once

#include "core/import/jmx/jmx_pacing.h"

namespace kneepoint::jmx {

/// What a thread group's scenario is made of.
struct GroupLoad {
    std::vector<Node> steps;
    Unit unit = Unit::Rate;
    Profile profile;
    std::optional<int> loops;

    bool has_once() const {
        return std::ranges::any_of(steps, [](const Node& step) { return step.once; });
    }
};

/// The same load as the group sends. Its profile is empty if the group sends nothing. `together` are the
/// groups that run at the same time, including this one.
GroupLoad load_of(const Group& group, std::span<const Group> together, double timeout_s, Values& values);

} // namespace kneepoint::jmx
