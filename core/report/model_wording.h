#pragma once

#include "core/analysis/models/predictor.h"
#include "core/report/model_descriptions.h"
#include "core/report/wording.h"

namespace kneepoint {

/// "Predicted: 12% fail, and p50 is 480 ms", with what that rests on.
Wording word_prediction(const Predictor& predictor, const Prediction& prediction);

/// How far the first of these scored simulations was off, beside the LTI models. Empty without a score.
QString word_forecast(const std::vector<Simulation>& forecast);

} // namespace kneepoint
