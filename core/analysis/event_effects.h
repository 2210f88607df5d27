#pragma once

#include "core/analysis/flow.h"
#include "core/analysis/run.h"

namespace kneepoint {

/// What followed one event of the plan.
struct EventEffect {
    Event event;
    /// What went wrong with its command, if anything.
    QString fault;
    /// How far throughput fell in its worst second before the next event, as a fraction. Zero where that is
    /// within chance, and nothing where there was no load on both sides to compare.
    std::optional<double> dip;
    /// Whether throughput, errors or latency were worse than before the first event.
    bool disturbed = false;
    /// The server was overloaded anyway, so only a fall in throughput is put down to the event.
    bool in_overload = false;
    /// From the event until they were all back to normal. Nothing if they never were.
    std::optional<double> recovery_s;
};

std::vector<EventEffect> event_effects(const Run& run, const RequestFlow& vus,
                                       const std::vector<Stretch>& overloads);

/// "After "kill one" at 10 s, throughput dipped 48%; back to normal within 4 s."
QString describe(const EventEffect& effect);

} // namespace kneepoint
