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
        /// Sends each parcel twice, except for one that it loses, so that later ones come out of turn.
        bool muddles = false;
    };

    SimulatedAgents(const QString& nats_url, const Options& options);

private:
    std::jthread thread_;
};

} // namespace kneepoint::test
