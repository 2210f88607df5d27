#pragma once

#include "core/base/stop_flag.h"
#include "core/cluster/bus.h"

#include <QStringList>

#include <functional>

namespace kneepoint::cluster {

struct AgentOptions {
    NatsOptions nats;
    QString name;
    /// Empty for any.
    QStringList allowed_hosts;
    /// The environment variables that a plan may read.
    QStringList allowed_variables;
    /// Gets a line at each event, from any thread. It holds no secret.
    std::function<void(const QString&)> log;
};

/// Sends shares of coordinators' plans, one run at a time, until `stop` is set.
Result<> serve_as_agent(const AgentOptions& options, const StopFlag& stop);

} // namespace kneepoint::cluster
