#pragma once

#include "core/analysis/run.h"
#include "core/cluster/roll_call.h"
#include "core/formats/text_table.h"

#include <QJsonArray>
#include <QJsonObject>

namespace kneepoint {

// Those that answer now.
TextTable agents_table(const std::vector<cluster::SeenAgent>& agents);
QJsonObject agents_json(const std::vector<cluster::SeenAgent>& agents);

// Those that sent a run.
TextTable agents_table(const Run& run);
QJsonArray agents_json(const Run& run);

} // namespace kneepoint
