#pragma once

#include "core/analysis/report.h"

namespace kneepoint {

/// One row a second, until the last answer, so that each count column adds up to the summary.
QByteArray report_csv(const Report& report);

/// The same columns for a prediction: `ok` and `failed` are the chosen model's, and nothing is rounded.
QByteArray prediction_csv(const Profile& profile, const Prediction& prediction);

} // namespace kneepoint
