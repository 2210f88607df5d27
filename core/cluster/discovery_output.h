#pragma once

#include "core/cluster/discovery.h"
#include "core/report/text_table.h"

#include <QJsonObject>

namespace kneepoint {

// The agents that discovery found.
TextTable agents_table(const std::vector<cluster::SeenAgent>& agents);
QJsonObject agents_json(const std::vector<cluster::SeenAgent>& agents);

} // namespace kneepoint
