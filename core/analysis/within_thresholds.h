#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// The loads between which the thresholds on latency and errors stopped holding, in VU/s.
struct WithinThresholds {
    enum class Kind {
        TooLittleData,
        OnlyRedirects,
        /// The thresholds were missed at the lightest load of the run.
        MissedFromStart,
        MissedWithTooLittleBelow,
        HeldToBreakingPoint,
        HeldThenMissed,
        NeverMissed
    };

    Kind kind = Kind::TooLittleData;
    /// The highest load at which all held. Nothing where none was seen.
    std::optional<double> rate;
    /// The lowest load above it at which one was missed. Nothing where none was seen.
    std::optional<double> fails_at;
    /// The concurrent users at those two loads, where users set the load.
    std::optional<double> held_users;
    std::optional<double> missed_users;
    /// When the first cold start or stall began that `rate` leaves out, because the thresholds later held at
    /// a higher load.
    std::optional<double> outgrown_at_s;
};

/// Finds those loads from the run itself, with no second run. Nothing while the run is going, or for a plan
/// that has no such threshold or whose body grows.
std::optional<WithinThresholds> within_thresholds(const Run& run, const Verdict& verdict);

} // namespace kneepoint
