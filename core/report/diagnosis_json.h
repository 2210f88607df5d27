#pragma once

#include "core/report/report.h"

#include <QJsonObject>

namespace kneepoint {

/// Adds `bottleneck`, `resources`, `suspects` and `monitors`.
void add_diagnosis(const Report& report, QJsonObject& summary);

} // namespace kneepoint
