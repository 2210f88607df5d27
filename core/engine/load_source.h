#pragma once

#include "core/metrics/run_info.h"

namespace kneepoint {

class Runner;

/// A plan that is ready to be sent, by this machine or by agents.
class LoadSource {
public:
    virtual ~LoadSource() = default;

    /// The others may be called only afterwards.
    virtual void start() = 0;

    /// From the start of the load.
    virtual Nanos now() const = 0;
    /// The batches' sources are numbered up to this.
    virtual int sources() const = 0;
    /// The batches that have come, waiting at most `patience` for one.
    virtual std::vector<Batch> collect(Nanos patience) = 0;
    /// Ends the load everywhere at one moment, and returns that moment.
    virtual Nanos stop() = 0;
    /// Sets the resources, the agents and the notes.
    virtual void describe(RunInfo& info) const = 0;
    /// Null where the profile cannot be changed on the way.
    virtual Runner* steerable() { return nullptr; }
};

} // namespace kneepoint
