#pragma once

#include "core/analysis/wording.h"
#include "core/models/model.h"

#include <memory>

namespace kneepoint {

/// A run and all that is concluded from it: one result for every view.
struct Report {
    Run run;
    Verdict verdict;
    Wording wording;
    /// Each model's curves for the run's own profile. Empty where the run gives nothing to fit.
    std::vector<Simulation> simulations;
    /// The model that describes the run best. Null where the server never broke.
    const Model* best_model = nullptr;
};

using SharedReport = std::shared_ptr<const Report>;

SharedReport analyse(Run run);

/// What the models are given from a run. Without a knee the capacity is endless, which holds only for loads
/// that the run tried.
std::optional<ModelParameters> fitted_parameters(const Run& run, const Verdict& verdict);

} // namespace kneepoint
