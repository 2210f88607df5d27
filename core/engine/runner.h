#pragma once

#include "core/engine/run_link.h"
#include "core/engine/script.h"

#include <thread>

namespace kneepoint {

/// Sends a plan's load from worker threads, which start at once.
class Runner {
public:
    Runner(const Plan& plan, Script script);
    /// Stops the workers, and waits for them.
    ~Runner();
    Q_DISABLE_COPY_MOVE(Runner)

    /// From the start of the load.
    Nanos now() const { return link_.now(); }
    int sources() const { return static_cast<int>(threads_.size()); }
    /// The batches that have come, waiting at most `patience` for one.
    std::vector<Batch> collect(Nanos patience) { return link_.collect(patience); }

    /// Ends the load on all workers at one moment, a few milliseconds from now, and returns that moment.
    Nanos stop();

private:
    Script script_;
    std::int64_t max_connections_;
    RunLink link_;
    std::vector<std::jthread> threads_;
};

} // namespace kneepoint
