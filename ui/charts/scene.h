#pragma once

#include "core/analysis/figures.h"
#include "core/analysis/report.h"

namespace kneepoint {

/// What the Test page and an export show: a profile, its measurement if it has one, and model curves.
struct Scene {
    enum class Basis { Assumed, Fitted };

    Profile profile;
    /// Null before the profile is run.
    SharedReport report;
    std::vector<Simulation> simulations;
    Basis basis = Basis::Assumed;
    /// The capacity that the simulations rest on.
    std::optional<double> capacity;
    Wording wording;
    std::vector<Figure> figures;
};

Scene scene_of(const SharedReport& report);

/// The models' curves for a profile that has not been run.
Scene simulated_scene(const Profile& profile, double assumed_capacity);

/// One line that says what was run, and when.
QString caption_of(const Scene& scene);

} // namespace kneepoint
