#pragma once

#include "core/import/jmx/jmx_steps.h"
#include "core/import/jmx/jmx_threads.h"

#include <span>

namespace kneepoint::jmx {

struct Group {
    const Element* element = nullptr;
    Threads threads;
    Pass pass;
};

/// Whether a throughput timer decides when passes start. One that keeps time for each thread never holds
/// back a thread's first.
bool is_paced(const Group& group, Values& values);

/// The passes a second that the group's throughput timers and its threads allow. `together` are the groups
/// that run at the same time, itself among them.
Profile pass_rate_of(const Group& group, std::span<const Group> together, Values& values);

} // namespace kneepoint::jmx
