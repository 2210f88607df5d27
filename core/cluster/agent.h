#pragma once

#include "core/base/stop_flag.h"
#include "core/cluster/broker.h"

#include <QStringList>

#include <functional>

namespace kneepoint::cluster {

struct AgentOptions {
    NatsOptions nats;
    QString name;
    /// Empty allows only this machine.
    QStringList allowed_hosts;
    /// The environment variables that a plan may read.
    QStringList allowed_variables;
    /// Called with a line for each event, from any thread. The lines hold no secrets.
    std::function<void(const QString&)> log;
};

/// Sends shards of coordinators' plans, one run at a time, until `stop` is set.
Result<> serve_as_agent(const AgentOptions& options, const StopFlag& stop);

} // namespace kneepoint::cluster
