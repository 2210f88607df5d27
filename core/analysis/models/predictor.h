#pragma once

#include "core/analysis/models/simulation.h"

namespace kneepoint {

/// All that is needed to predict a profile: models fitted to a run, or resting on an assumed capacity.
struct Predictor {
    /// The run's name. Empty where the capacity is assumed.
    QString source;
    /// The best first.
    std::vector<Fit> fits;
    /// A run that never broke says nothing about loads above those that it tried.
    double valid_up_to = INFINITY;

    /// Whether the server's parameters have been changed, to ask "what if".
    bool is_altered = false;

    double capacity() const { return fits.front().parameters.capacity; }
    bool operator==(const Predictor&) const = default;
};

/// Saturation and LTI, which need nothing but a capacity.
Predictor assuming(double capacity);

/// Factors by which to change a server.
struct WhatIf {
    double capacity = 1;
    double queue = 1;
    double latency = 1;

    bool operator==(const WhatIf&) const = default;
};

Predictor altered(Predictor predictor, const WhatIf& change);

struct Prediction {
    /// The simulations, in the order of the predictor's fits. They end at `unknown_from_s`.
    std::vector<Simulation> simulations;
    /// When the load first passes what the predictor knows. Nothing later is predicted.
    std::optional<double> unknown_from_s;

    /// The simulation whose figures are reported.
    const Simulation& chosen() const { return simulations.front(); }
};

Prediction predict(const Predictor& predictor, const Profile& profile, const Client& client);

// A run holds its predictor as plain data, so that it can be stored and loaded without the models.
Forecast to_forecast(const Predictor& predictor);
Predictor to_predictor(const Forecast& forecast);

} // namespace kneepoint
