#pragma once

#include "core/metrics/run_info.h"

namespace kneepoint {

class Runner;

/// A plan that is ready to be sent, by this machine or by agents.
class LoadSource {
public:
    virtual ~LoadSource() = default;

    /// Must be called before the other methods.
    virtual void start() = 0;

    /// The time since the start of the load.
    virtual Nanos now() const = 0;
    /// The number of sources. `Batch::source` is below it.
    virtual int sources() const = 0;
    /// Returns the batches that have arrived, waiting at most `timeout` for the first.
    virtual std::vector<Batch> collect(Nanos timeout) = 0;
    /// Ends the load everywhere at one moment, and returns that moment.
    virtual Nanos stop() = 0;
    /// Fills in the resources, the agents and the notes of `info`.
    virtual void describe(RunInfo& info) const = 0;
    /// The runner whose profile can be changed during the run, or null if there is none.
    virtual Runner* steerable() { return nullptr; }
};

} // namespace kneepoint
