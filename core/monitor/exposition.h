#pragma once

#include "core/monitor/metric_ledger.h"

namespace kneepoint {

/// A sample's own time is nonsense if it lies further than this from the run.
constexpr double farthest_time_s = 1e7;

/// Reads Prometheus text or OpenMetrics, and skips any line that is neither. `clock_offset_s` is as in
/// `MetricPage`.
void read_exposition(const QByteArray& text, bool is_open_metrics, double clock_offset_s,
                     MetricLedger& ledger);

/// A number as those formats write it, with NaN for `NaN` and either `Inf`.
std::optional<double> metric_value(QByteArrayView text);

bool is_named_as_counter(const QString& name);

} // namespace kneepoint
