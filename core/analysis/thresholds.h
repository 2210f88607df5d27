#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

struct ThresholdResult {
    Threshold threshold;
    std::optional<double> value;
    /// Nothing where it cannot be judged.
    std::optional<bool> passed;
    /// Why it cannot be judged.
    QString doubt;
    /// It fails by more than chance allows, so more of the same load will not mend it.
    bool fails_clearly = false;
    /// The value is of the ok ones alone, since quick failures make that of all look better.
    bool of_ok_only = false;
};

/// Fewer outcomes say too little for any threshold.
constexpr int min_outcomes = 20;

/// The share of outcomes that may fail, or be slower than the limit: 0.05 for `p95_ms`. Half for the mean.
double allowed_share(const Threshold& threshold);

std::vector<ThresholdResult> judge_thresholds(const Run& run, const Verdict& verdict);
ThresholdResult judge_capacity(const Threshold& threshold, const Verdict& verdict);

/// False if any failed; otherwise nothing if any cannot be judged.
std::optional<bool> all_passed(const std::vector<ThresholdResult>& results);

/// "p99 of Log in, from 10 s"
QString label_of(const Threshold& threshold);
/// In the threshold's own unit.
QString format_figure(const Threshold& threshold, double value);
/// "passed", "failed" or "not judged".
QString outcome_of(const ThresholdResult& result);
/// "p99 is 312 ms, over its limit of 200 ms."
QString describe(const ThresholdResult& result);
/// "1 of 3 thresholds failed". Empty where there are none.
QString summarise(const std::vector<ThresholdResult>& results);

} // namespace kneepoint
