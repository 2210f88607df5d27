#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// What sending a plan would touch. A person who did not write the plan should know this first.
struct Reach {
    /// With the plan's variables filled in, but not its environment values.
    QStringList hosts;
    QStringList files;
    QStringList environment_names;
    /// The hosts that its monitors read from.
    QStringList monitored_hosts;
};

Reach reach_of(const Plan& plan);

/// The files whose content the plan sends, and which did not come with the plan: those outside the folder of
/// `plan_path` and the repository that holds it, and hidden ones such as `.env`. Links count by their
/// targets.
QStringList files_needing_consent(const Plan& plan, const QString& plan_path);

} // namespace kneepoint
