#pragma once

#include "core/analysis/thresholds.h"
#include "core/analysis/within_thresholds.h"

namespace kneepoint {

/// "p99 of Log in, from 10 s"
QString label_of(const Threshold& threshold);
/// Formats `value` in the threshold's own unit.
QString format_figure(const Threshold& threshold, double value);
/// "passed", "failed" or "not judged".
QString outcome_of(const ThresholdResult& result);
/// Why the threshold cannot be judged: "the run ended early". Empty where it can.
QString describe_doubt(const ThresholdResult& result);
/// "p99 is 312 ms, over its limit of 200 ms."
QString describe(const ThresholdResult& result);
/// "1 of 3 thresholds failed". Empty where there are none.
QString summarise(const std::vector<ThresholdResult>& results);

/// "The thresholds held up to 205 VU/s, and were missed at 212 VU/s."
/// Such as "Serves 3.2 chats a second with the first token under 500 ms." Empty unless each VU is one chat.
QString chats_sentence(const WithinThresholds& within, const Plan& plan);
QString describe(const WithinThresholds& within, const Plan& plan);

} // namespace kneepoint
