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

/// Whether a throughput timer decides when passes start. A per-thread timer never delays a thread's first
/// pass.
bool is_paced(const Group& group, Values& values);

/// The passes per second that the group's throughput timers and threads allow. `together` are the groups that
/// run at the same time, including this one.
Profile pass_rate_of(const Group& group, std::span<const Group> together, Values& values);

} // namespace kneepoint::jmx
