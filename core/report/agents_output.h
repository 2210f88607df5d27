#pragma once

#include "core/metrics/run.h"
#include "core/report/text_table.h"

#include <QJsonArray>
#include <QJsonObject>

namespace kneepoint {

// The agents that sent a run.
TextTable agents_table(const Run& run);
QJsonArray agents_json(const Run& run);

} // namespace kneepoint
