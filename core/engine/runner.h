#pragma once

#include "core/engine/compiled_plan.h"
#include "core/engine/run_link.h"
#include "core/engine/worker.h"
#include "core/metrics/run_info.h"

#include <thread>

namespace kneepoint {

/// The arrivals of one worker's share.
std::vector<ArrivalStream> streams_for(const Plan& plan, Share own);

/// Sends one shard of a plan's load from worker threads.
class Runner {
public:
    /// `compiled` must outlive the runner.
    Runner(const Plan& plan, const CompiledPlan& compiled, const Resources& resources, Share share,
           Clock::time_point start);
    /// Stops the workers, and waits for them.
    ~Runner();
    Q_DISABLE_COPY_MOVE(Runner)

    /// The time since the start of the load.
    Nanos now() const { return link_.now(); }

    /// Returns the batches that have arrived, waiting at most `timeout` for the first.
    std::vector<Batch> collect(Nanos timeout) { return link_.collect(timeout); }

    /// The earliest time by which every worker will have seen a stop or a profile change that is requested
    /// now.
    Nanos soon() const;
    /// Ends the load on all workers at `time` or soon after, and returns that moment.
    Nanos stop(Nanos time);
    void change_profile(ProfileChange change) { link_.change(std::move(change)); }

private:
    RunLink link_;
    std::vector<std::jthread> threads_;
};

} // namespace kneepoint
