#pragma once

#include "core/plan/plan.h"

#include <QProcess>

#include <memory>

namespace kneepoint {

/// The plan's events with their environment values filled in. Refuses commands that are not allowed, or whose
/// program cannot be found.
Result<std::vector<Event>> runnable_events(const Plan& plan, bool allowed,
                                           const QProcessEnvironment& environment);

/// Starts each event's command at its time, with no shell. Use it from one thread.
class EventCommands {
public:
    explicit EventCommands(std::vector<Event> events) : events_(std::move(events)) {}

    void start_due_by(double time_s);
    /// Ends the commands that are still running, so that nothing outlives the run.
    void finish();
    /// For each event whose time has come, what went wrong, or an empty string.
    QStringList faults();

private:
    std::vector<Event> events_;
    /// A process for each event that has started. Null for an event with no command.
    std::vector<std::unique_ptr<QProcess>> started_;
    std::vector<const QProcess*> cut_short_;
};

} // namespace kneepoint
