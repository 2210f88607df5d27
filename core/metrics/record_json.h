#pragma once

#include "core/metrics/run_info.h"

#include <QJsonObject>

namespace kneepoint {

// As the run file holds them. Reading makes a possible value of any JSON.

QJsonValue example_json(const Example& example);
Example example_from_json(const QJsonValue& value);

QJsonObject agent_json(const AgentRecord& agent);
AgentRecord agent_from_json(const QJsonValue& value);

} // namespace kneepoint
