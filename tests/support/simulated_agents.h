#pragma once

#include "core/cluster/messages.h"

#include <thread>

namespace kneepoint::test {

/// Agents that speak to a real NATS server and send no load: each records its share of the plan as ok.
class SimulatedAgents {
public:
    struct Options {
        int count = 1;
        QString version = KNEEPOINT_VERSION;
        /// Stores each pair of batches twice, and the later one first.
        bool muddles = false;
    };

    SimulatedAgents(const QString& nats_url, const Options& options);

private:
    std::jthread thread_;
};

} // namespace kneepoint::test
