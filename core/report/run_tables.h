#pragma once

#include "core/report/report.h"
#include "core/report/text_table.h"

namespace kneepoint {

// A run's tables, which the terminal, the window and the report show alike.

/// A row for each of `parts_of`, and then one for whole VUs, where those differ from the only step.
TextTable steps_table(const Run& run);
/// Each step's failures by cause, the commonest first.
TextTable errors_table(const Run& run);
TextTable thresholds_table(const std::vector<ThresholdResult>& results);

TextTable models_table(const Report& report);
/// The plan in words, with no header.
TextTable plan_table(const Run& run);

/// "Log in · HTTP 503 · in a VU begun at 12 s", and the reason where there is one.
QString heading_of(const Example& example, const Plan& plan);

} // namespace kneepoint
