#pragma once

#include "core/engine/arrivals.h"
#include "core/engine/run_link.h"

namespace kneepoint {

struct Script;

/// A worker looks at the order to stop at least this often.
constexpr Nanos worker_heartbeat = std::chrono::milliseconds(25);

struct WorkerSetup {
    int source = 0;
    std::int64_t max_connections = 0;
    Nanos duration{};
};

/// Sends one share of the load from this thread, and returns when its last VU has ended.
void run_worker(const Script& script, Arrivals& arrivals, const WorkerSetup& setup, RunLink& link);

} // namespace kneepoint
