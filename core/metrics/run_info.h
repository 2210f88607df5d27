#pragma once

#include "core/metrics/recorder.h"
#include "core/metrics/series.h"
#include "core/plan/scenarios.h"

#include <QDateTime>

namespace kneepoint {

enum class RunState {
    Running,
    Finished,
    /// Ended early by Stop or Ctrl-C.
    Stopped,
    /// Its file was never closed: the program was killed, or is still running.
    Unfinished
};

QString key_of(RunState state);

/// What the generator had to work with.
struct Resources {
    std::int64_t threads = 0;
    std::int64_t max_connections = 0;
    /// The process's limit, and how many it uses for other things than connections.
    std::int64_t descriptors = 0;
    std::int64_t other_descriptors = 0;
    /// Local ports: the system's range, once for each address of the targets.
    std::int64_t ports = 0;
};

/// One of the machines that sent a run.
struct AgentRecord {
    QString name;
    std::int64_t threads = 0;
    /// The most by which its start can be off.
    double clock_error_ms = 0;
    std::int64_t sent = 0;
    std::int64_t dropped = 0;
    /// From here on, its share is not whole.
    std::optional<double> lost_from_s;
};

/// A sentence that names the lost ones. Empty where there are none.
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
    /// For how long load was applied: the profile's length, unless the run has not got there.
    double duration_s = 0;
    /// For how long responses were awaited, which can be longer.
    double observed_s = 0;
    /// For each event whose time has come, what went wrong with its command, or an empty string.
    QStringList command_faults;
    Resources resources;
    /// The level was changed by hand, and the plan's profile is as it was really applied.
    bool steered = false;
    std::vector<Example> examples;
    /// Whole sentences: that a threshold ended it, that a login could not be renewed, or how it was imported.
    QStringList notes;
    /// Another tool measured it, so nothing is known of the generator.
    bool imported = false;
    /// In the order of their sources. Empty for a run from one machine.
    std::vector<AgentRecord> agents;
    KnownTraffic known;
};

/// As in JSON and the run file.
constexpr std::array<std::pair<const char*, std::int64_t Resources::*>, 5> resource_keys{
    {{"threads", &Resources::threads},
     {"max_connections", &Resources::max_connections},
     {"descriptor_limit", &Resources::descriptors},
     {"other_descriptors", &Resources::other_descriptors},
     {"port_limit", &Resources::ports}}};

/// "Stopped after 12 s". Empty for a run that is going or went to its end.
QString describe_early_end(const RunInfo& info);

} // namespace kneepoint
