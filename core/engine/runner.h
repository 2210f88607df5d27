#pragma once

#include "core/engine/run_link.h"
#include "core/engine/script.h"
#include "core/metrics/run.h"

#include <thread>

namespace kneepoint {

/// Sends a plan's load from worker threads, which start at once.
class Runner {
public:
    /// `script` must outlive it.
    Runner(const Plan& plan, const Script& script);
    /// Stops the workers, and waits for them.
    ~Runner();
    Q_DISABLE_COPY_MOVE(Runner)

    /// From the start of the load.
    Nanos now() const { return link_.now(); }
    const Resources& resources() const { return resources_; }
    /// The batches that have come, waiting at most `patience` for one.
    std::vector<Batch> collect(Nanos patience) { return link_.collect(patience); }

    /// A moment a few milliseconds from now, by which all workers will have seen an order given at once.
    Nanos soon() const;
    /// Ends the load on all workers at one moment, and returns that moment.
    Nanos stop();
    void change_profile(ProfileChange change) { link_.change(std::move(change)); }

private:
    Resources resources_;
    RunLink link_;
    std::vector<std::jthread> threads_;
};

} // namespace kneepoint
