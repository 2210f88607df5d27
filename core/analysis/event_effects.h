#pragma once

#include "core/analysis/flow.h"
#include "core/metrics/run.h"

namespace kneepoint {

/// What followed one event of the plan.
struct EventEffect {
    Event event;
    /// The error of the event's command, copied from `RunInfo::command_faults`. Empty if there was none.
    QString fault;
    /// How far throughput fell in its worst second before the next event, as a fraction. Zero where that is
    /// within chance, and nothing where there was no load on both sides to compare.
    std::optional<double> dip;
    /// Whether throughput, errors or latency were worse than before the first event.
    bool disturbed = false;
    /// The server was overloaded anyway, so only a fall in throughput is put down to the event.
    bool in_overload = false;
    /// The time from the event until throughput, errors and latency were all back to normal. Nothing if they
    /// never were.
    std::optional<double> recovery_s;
};

std::vector<EventEffect> event_effects(const Run& run, const RequestFlow& vus,
                                       const std::vector<Stretch>& overloads);

} // namespace kneepoint
