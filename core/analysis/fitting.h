#pragma once

#include "core/analysis/verdict.h"
#include "core/models/simulation.h"

namespace kneepoint {

/// Every model fitted to a run that broke: the best first, and the LTI models last. Only saturation and LTI,
/// with no limit, for a run that kept up. Empty otherwise.
std::vector<Fit> fit_models(const Run& run, const Verdict& verdict);

/// Over the seconds that the verdict trusts. Nothing where the two share none.
std::optional<Score> score_of(const Simulation& simulation, const Run& run, const Verdict& verdict);

} // namespace kneepoint
