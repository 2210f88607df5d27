#pragma once

#include "core/analysis/event_effects.h"
#include "core/analysis/thresholds.h"
#include "core/analysis/within_thresholds.h"
#include "core/analysis/wording.h"

#include <memory>

namespace kneepoint {

/// A run and all that is concluded from it: one result for every view.
struct Report {
    Run run;
    FittedServer server;
    Verdict verdict;
    Wording wording;
    /// Each model fitted to the run and scored on it, the best first. Empty where the run gives nothing to
    /// fit.
    std::vector<Simulation> simulations;
    /// The prediction that was frozen before the run, scored likewise.
    std::vector<Simulation> forecast;
    /// Of the events whose time has come.
    std::vector<EventEffect> events;
    /// In the plan's order.
    std::vector<ThresholdResult> thresholds;
    std::optional<WithinThresholds> within_thresholds;

    /// Null where the server never broke, or no model fits.
    const Model* best_model() const {
        return verdict.breaking_point && !simulations.empty() && !server.misfits ? simulations.front().model
                                                                                 : nullptr;
    }
};

using SharedReport = std::shared_ptr<const Report>;

SharedReport analyse(Run run);

/// For the run's file, in no user's locale.
QString headline_to_store(const Report& report);

/// The run's models, for other profiles. An error says why it has none.
Result<Predictor> predictor_of(const Report& report);

} // namespace kneepoint
