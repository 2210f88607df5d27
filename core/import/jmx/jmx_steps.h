#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint::jmx {

/// A throughput timer, and the samplers of one pass that it delays.
struct Pacing {
    const Element* timer = nullptr;
    /// For each of those samplers, the mean pause until the next one.
    std::vector<double> gaps_s;
    bool holds_once_steps = false;
};

/// One pass of a thread through its group.
struct Pass {
    /// JMeter pauses before a sampler and a plan after a step, so each step gets the next sampler's pause.
    std::vector<Node> steps;
    /// The mean pause before a thread's first request.
    double lead_s = 0;
    /// The mean of all the pauses of a repeated pass.
    double think_s = 0;
    std::vector<Pacing> pacings;
    /// The group's loop count, times that of a loop that was too long to unroll. Unset for an endless loop.
    std::optional<double> loops;
};

/// Returns the element's children that apply to the samplers below it, followed by `outer`. Reports the
/// children that Kneepoint does not support.
InScope scope_within(const Element& element, const InScope& outer, Report& report);

/// `plan` gets the samplers' timeout and proxy. `earlier_requests` count against the limit too.
Pass pass_of(const Element& group, std::optional<double> loops, const InScope& outer, const QDir& folder,
             Values& values, Plan& plan, std::ptrdiff_t earlier_requests);

} // namespace kneepoint::jmx
