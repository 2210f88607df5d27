#pragma once

#include "core/engine/compiled_plan.h"
#include "core/engine/run_link.h"
#include "core/metrics/run_info.h"

#include <thread>

namespace kneepoint {

/// What this machine needs, and can have, as one of `machines` that send the plan.
Resources resources_for(const Plan& plan, const CompiledPlan& compiled, int machines);

/// Sends a share of a plan's load from worker threads.
class Runner {
public:
    /// `compiled` must outlive it.
    Runner(const Plan& plan, const CompiledPlan& compiled, const Resources& resources, Share share,
           Clock::time_point start);
    /// Stops the workers, and waits for them.
    ~Runner();
    Q_DISABLE_COPY_MOVE(Runner)

    /// From the start of the load.
    Nanos now() const { return link_.now(); }

    /// The batches that have come, waiting at most `patience` for one.
    std::vector<Batch> collect(Nanos patience) { return link_.collect(patience); }

    /// A moment a few milliseconds from now, by which all workers will have seen an order given at once.
    Nanos soon() const;
    /// Ends the load on all workers at `time` or soon after, and returns that moment.
    Nanos stop(Nanos time);
    void change_profile(ProfileChange change) { link_.change(std::move(change)); }

private:
    RunLink link_;
    std::vector<std::jthread> threads_;
};

} // namespace kneepoint
