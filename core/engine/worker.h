#pragma once

#include "core/engine/arrivals.h"
#include "core/engine/run_link.h"
#include "core/platform/reactor.h"

namespace kneepoint {

struct CompiledPlan;

/// One profile's arrivals.
struct ArrivalStream {
    std::shared_ptr<Arrivals> arrivals;
    /// The scenario that owns this profile. If unset, the scenarios take turns by weight.
    std::optional<std::size_t> flow;
    /// The worker's share of the stream.
    Share share;
};

struct WorkerSetup {
    /// The `Batch::source` of this worker's batches.
    int source = 0;
    Share share;
    std::int64_t max_connections = 0;
    Nanos duration{};
    std::vector<ArrivalStream> streams;
};

/// Sends one shard of the load from this thread, and returns when its last VU has ended.
void run_worker(const CompiledPlan& compiled, const WorkerSetup& setup, RunLink& link, Reactor& reactor);

} // namespace kneepoint
