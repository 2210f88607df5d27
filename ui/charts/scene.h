#pragma once

#include "core/report/figures.h"
#include "core/report/report.h"

#include <map>

namespace kneepoint {

/// Which models' curves are drawn. By default the best, saturation and LTI; the user can toggle each.
class ModelChoice {
public:
    bool shows(const Model* model, const Model* best) const;
    /// A model that the user has switched on is drawn on every chart, and not only on throughput.
    bool is_asked_for(const Model* model) const { return switched_.contains(model) && switched_.at(model); }
    void set(const Model* model, bool shown) { switched_[model] = shown; }
    /// The simulations to show from `ranked`, whose first is the best.
    std::vector<Simulation> pick(const std::vector<Simulation>& ranked) const;

private:
    std::map<const Model*, bool> switched_;
};

/// What a page and an export show: a plan, its measurement if it has one, and model curves.
struct Scene {
    enum class Basis { Assumed, Fitted, Predicted, WhatIf };

    Plan plan;
    /// The load of all scenarios together, as `Run::profile` has it.
    Profile profile;
    /// Null before the plan is run.
    SharedReport report;
    std::vector<Simulation> simulations;
    Basis basis = Basis::Assumed;
    /// The capacity that the simulations rest on.
    std::optional<double> capacity;
    /// Where a prediction ends, because the load exceeds the highest that the fitted run tried.
    std::optional<double> unknown_from_s;
    Wording wording;
    std::vector<Figure> figures;
    ModelChoice choice;
};

/// A run's scene, with the prediction that was frozen before the run if there is one, or else the fitted
/// models.
Scene scene_of(const SharedReport& report, const ModelChoice& choice = {});
Scene fitted_scene(const SharedReport& report, const ModelChoice& choice);

/// The fitted run, with its load scaled by `load` and its server changed. Nothing if the run allows no
/// prediction.
std::optional<Scene> what_if_scene(const SharedReport& report, const ModelChoice& choice,
                                   const WhatIf& change, double load);
/// For a plan that has not been run.
Scene predicted_scene(const Plan& plan, Predictor predictor, const ModelChoice& choice);

/// One line that says what was run, and when.
QString caption_of(const Scene& scene);

} // namespace kneepoint
