#pragma once

#include "core/analysis/models/simulation.h"

namespace kneepoint {

/// The model's title, for legends and sentences.
QString label_of(const Model& model);

/// The fitted parameters in plain words: "Serves 400 VU/s, with no queue; more are rejected."
QString describe(const Fit& fit);

} // namespace kneepoint
