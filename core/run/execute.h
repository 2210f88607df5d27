#pragma once

#include "core/cluster/coordinator.h"
#include "core/engine/compiled_plan.h"
#include "core/report/report.h"
#include "core/run/metrics_endpoint.h"
#include "core/run/run_storage.h"
#include "core/run/steering.h"

namespace kneepoint {

struct Watching {
    /// What to watch if the plan has no monitor of its own.
    std::vector<Monitor> implied_monitors;
    /// Gets the figures as the run goes. It may be null.
    std::shared_ptr<MetricsEndpoint> endpoint;
};

struct RunOptions {
    QString name;
    /// Empty for a run that is not stored.
    QString store_path;
    /// Where `${env:NAME}` is looked up.
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    /// Whether the user has agreed to the commands of the plan's events.
    bool allow_commands = false;
    /// The models whose prediction the run is scored against.
    std::optional<Predictor> forecast;
    /// How long after the load the run is stopped, if responses are still outstanding.
    double drain_s = INFINITY;
    /// Steers the load by hand. Not supported for a growing body, nor for agents.
    std::shared_ptr<const ManualLevel> manual_level;
    /// By default this machine sends the load.
    std::optional<cluster::Options> agents;
    StoreOptions storing;
    Watching watching;
    /// Stops the run once it holds for the report so far.
    std::function<bool(const Report&)> ends_when;
};

using OnProgress = std::function<void(const SharedReport&)>;

struct RunOutcome {
    SharedReport report;
    /// The report is whole even if the run could not be stored.
    Stored stored;
};

/// Runs a plan to its end, or until `stop` is set: the one path from a plan to its report, for the window and
/// the command line alike. It blocks, and calls `on_progress` on this thread about four times a second.
/// An error means that no load was sent.
Result<RunOutcome> execute_run(const Plan& plan, const RunOptions& options, const StopFlag& stop,
                               const OnProgress& on_progress = {});

} // namespace kneepoint
