#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// The loads between which the thresholds on latency and errors stopped holding, in VU/s.
struct WithinThresholds {
    /// The highest load at which all held. Nothing where none was seen.
    std::optional<double> rate;
    /// The lowest load above it at which one was missed. Nothing where none was seen.
    std::optional<double> fails_at;
    QString sentence;
};

/// From the run itself, with no second one. Nothing while the run is going, or for a plan that has no such
/// threshold or whose body grows.
std::optional<WithinThresholds> within_thresholds(const Run& run, const Verdict& verdict);

} // namespace kneepoint
