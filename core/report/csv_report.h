#pragma once

#include "core/report/report.h"

namespace kneepoint {

/// A cell that stays text: quoted, and with an apostrophe before what a spreadsheet would take for a formula.
QByteArray csv_text(const QString& text);

/// One row a second, until the last response, so that each count column adds up to the summary.
QByteArray report_csv(const Report& report);

/// One row for each step, over the whole run.
QByteArray steps_csv(const Run& run);

/// The same columns for a prediction: `ok` and `failed` are the chosen model's, and nothing is rounded.
QByteArray prediction_csv(const Profile& profile, const Prediction& prediction);

} // namespace kneepoint
