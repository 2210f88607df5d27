#pragma once

#include "core/report/report.h"
#include "core/report/text_table.h"

namespace kneepoint {

// A run's tables, which the terminal, the window and the report show alike.

/// The steps' labels for a narrow place: without their URLs' origin, if the plan has only one.
QStringList without_shared_origin(QStringList labels, const Plan& plan);
/// One for each of `parts_of`, indented under what holds it.
QStringList step_labels(const Plan& plan);
/// A row for each of `parts_of`, and then one for whole VUs, where those differ from the only step.
TextTable steps_table(const Run& run);

struct FailureCount {
    /// Nothing for the VUs that failed between two requests.
    std::optional<std::size_t> step;
    Cause cause = Cause::Check;
    std::int64_t count = 0;
    /// Of the step's requests, or of the VUs.
    double share = 0;
};

/// Each step's failures by cause, the commonest first.
std::vector<FailureCount> failure_counts(const Run& run);
/// A row for each of those.
TextTable errors_table(const Run& run);
TextTable thresholds_table(const std::vector<ThresholdResult>& results);

TextTable models_table(const Report& report);

/// "Log in · HTTP 503 · in a VU begun at 12 s", and the reason where there is one.
QString heading_of(const Example& example, const Plan& plan);

} // namespace kneepoint
