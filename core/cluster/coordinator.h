#pragma once

#include "core/base/stop_flag.h"
#include "core/cluster/broker.h"
#include "core/engine/load_source.h"

#include <QProcessEnvironment>

namespace kneepoint::cluster {

struct Options {
    NatsOptions nats;
    /// How many agents to use. By default, all that are idle.
    std::optional<int> agents;
};

/// Finds the agents, measures their clocks, and waits until each is ready to send its shard.
Result<std::unique_ptr<LoadSource>> prepare_agents(const Plan& plan, const Options& options,
                                                   const QProcessEnvironment& environment,
                                                   const StopFlag& stop);

} // namespace kneepoint::cluster
