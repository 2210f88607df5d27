#pragma once

#include "core/metrics/recorder.h"
#include "core/metrics/series.h"
#include "core/plan/parts.h"
#include "core/plan/plan_load.h"

#include <QDateTime>

namespace kneepoint {

enum class RunState {
    Running,
    Finished,
    /// Ended early by Stop or Ctrl-C.
    Stopped,
    /// The run file was never closed: the program was killed, or could not write it.
    Unfinished
};

QString key_of(RunState state);

/// What the generator had to work with.
struct Resources {
    std::int64_t threads = 0;
    std::int64_t max_connections = 0;
    /// The process's limit on file descriptors, and how many it uses for other things than connections.
    std::int64_t descriptors = 0;
    std::int64_t other_descriptors = 0;
    /// Local ports: the size of the system's range, times the number of target addresses.
    std::int64_t ports = 0;
};

/// One of the machines that sent a run.
struct AgentRecord {
    QString name;
    std::int64_t threads = 0;
    /// The largest possible error in the agent's start time.
    double clock_error_ms = 0;
    std::int64_t sent = 0;
    std::int64_t dropped = 0;
    /// Set for a lost agent: its results are incomplete from this time on.
    std::optional<double> lost_from_s;
};

/// A sentence that names the lost agents. Empty if there are none.
QString describe_losses(const std::vector<AgentRecord>& agents);

/// Which figures of `Traffic` a run has. Format 1 kept none, and JMeter's results may lack any.
struct KnownTraffic {
    bool statuses = true;
    bool bytes_in = true;
    bool bytes_out = true;
};

struct RunInfo {
    QString name;
    QDateTime started;
    RunState state = RunState::Running;
    /// How long load was applied: the profile's length, or less if the run has not reached its end.
    double duration_s = 0;
    /// How long responses were awaited, which can be longer.
    double observed_s = 0;
    /// For each event that has fired, what went wrong with its command, or an empty string.
    QStringList command_faults;
    Resources resources;
    /// The level was changed by hand during the run. The plan's profile is the one that was really applied.
    bool steered = false;
    std::vector<Example> examples;
    /// Sentences for the user: that a threshold ended the run, that a login could not be renewed, or how the
    /// run was imported.
    QStringList notes;
    /// Another tool measured the run, so nothing is known of the generator.
    bool imported = false;
    /// In the order of their sources. Empty for a run from one machine.
    std::vector<AgentRecord> agents;
    KnownTraffic known;
    /// What a person wrote about the run.
    QString comment;

    /// From the start to the last response, unless that came just after the load.
    double length_s() const { return observed_s > duration_s + 0.25 ? observed_s : duration_s; }
};

/// The resources' keys in JSON and the run file.
constexpr std::array<std::pair<const char*, std::int64_t Resources::*>, 5> resource_keys{
    {{"threads", &Resources::threads},
     {"max_connections", &Resources::max_connections},
     {"descriptor_limit", &Resources::descriptors},
     {"other_descriptors", &Resources::other_descriptors},
     {"port_limit", &Resources::ports}}};

/// "Stopped after 12 s". Empty for a run that is still going or finished normally.
QString describe_early_end(const RunInfo& info);

} // namespace kneepoint
