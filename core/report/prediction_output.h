#pragma once

#include "core/analysis/models/predictor.h"
#include "core/report/wording.h"

namespace kneepoint {

/// A model's name, totals, parameters and, beside a measurement, its score.
QJsonObject simulation_json(const Simulation& simulation);

/// The totals are the chosen model's, and null where part of the profile is unknown.
QJsonObject prediction_json(const Predictor& predictor, const Profile& profile, const Prediction& prediction);

/// Each model's throughput at a dozen moments, and its totals.
QString prediction_text(const Predictor& predictor, const Profile& profile, const Prediction& prediction);

} // namespace kneepoint
