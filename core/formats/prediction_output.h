#pragma once

#include "core/models/model.h"

#include <QJsonObject>

namespace kneepoint {

QJsonObject prediction_json(const Simulation& chosen, const std::vector<Simulation>& all);

/// Each model's totals, and its throughput at a dozen moments.
QString prediction_text(const Profile& profile, const std::vector<Simulation>& all);

} // namespace kneepoint
