#pragma once

#include "core/report/report.h"

#include <QJsonArray>
#include <QJsonObject>

namespace kneepoint {

/// What `run --json` and `analyze --json` print.
QJsonObject summary_json(const Report& report);

QJsonObject range_json(const RangeSum& range);
QJsonObject breaking_point_json(const Verdict& verdict);
QJsonArray thresholds_json(const std::vector<ThresholdResult>& results);

} // namespace kneepoint
