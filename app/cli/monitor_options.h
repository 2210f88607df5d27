#pragma once

#include "app/cli/command.h"
#include "core/run/metrics_endpoint.h"

namespace kneepoint {

/// The flags that watch the server, and that serve the run's own figures.
class MonitorOptions {
public:
    void declare(Arguments& arguments);

    /// Adds to the plan's monitors.
    Result<Plan> apply_to(Plan plan) const;
    /// Null if none was asked for. It says on standard error where it listens.
    Result<std::shared_ptr<MetricsEndpoint>> start_endpoint() const;

private:
    QStringList urls_;
    QStringList pids_;
    QStringList cgroups_;
    std::optional<QString> serve_;
};

} // namespace kneepoint
