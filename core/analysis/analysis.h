#pragma once

#include "core/analysis/event_effects.h"
#include "core/analysis/models/predictor.h"
#include "core/analysis/resources/diagnosis.h"
#include "core/analysis/thresholds.h"
#include "core/analysis/within_thresholds.h"

namespace kneepoint {

/// All that is concluded from a run, as values. core/report puts them into words.
struct Analysis {
    FittedServer server;
    Verdict verdict;
    /// Each model fitted to the run and scored on it, the best first. Empty where the run gives nothing to
    /// fit.
    std::vector<Simulation> simulations;
    /// The prediction that was frozen before the run, scored likewise.
    std::vector<Simulation> forecast;
    /// The effects of the events whose time has come.
    std::vector<EventEffect> events;
    /// In the plan's order.
    std::vector<ThresholdResult> thresholds;
    std::optional<WithinThresholds> within_thresholds;
    Diagnosis diagnosis;
    /// As `Observation::light`.
    std::vector<bool> light;

    /// Null where the server never broke, or no model fits.
    const Model* best_model() const {
        return verdict.breaking_point && !simulations.empty() && !server.misfits ? simulations.front().model
                                                                                 : nullptr;
    }
};

Analysis analysis_of(const Run& run);

/// Why a run's models cannot predict other profiles.
enum class NoPredictor { LoadIsNoRate, NoModelFits, TooLittleData };

tl::expected<Predictor, NoPredictor> build_predictor(const Run& run, const Analysis& analysis);

} // namespace kneepoint
