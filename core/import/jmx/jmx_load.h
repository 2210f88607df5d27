#pragma once

#include "core/import/jmx/jmx_steps.h"

namespace kneepoint::jmx {

/// A thread group as a scenario, from its own start.
struct GroupLoad {
    /// Its curve is empty if the group sends nothing.
    Load load;
    std::optional<int> loops;
    Steps steps;
    /// When the group is likely to be done, so that one that waits for it can start.
    double end_s = 0;
    /// How long after its curve a VU may still have steps to take.
    double overrun_s = 0;
    /// An endless loop has become the pass.
    bool is_inner_loop = false;
};

/// The same load as the group sends. `steps` are one pass, and `timers` made its waits.
GroupLoad load_of(const Crowd& crowd, Steps steps, const Timers& timers, double timeout_s, Values& values);

} // namespace kneepoint::jmx
