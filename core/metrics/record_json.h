#pragma once

#include "core/metrics/run_info.h"

#include <QJsonObject>

namespace kneepoint {

// JSON as stored in the run file. Reading never fails: any JSON gives a valid value.

QJsonValue example_json(const Example& example);
Example example_from_json(const QJsonValue& value);

QJsonObject agent_json(const AgentRecord& agent);
AgentRecord agent_from_json(const QJsonValue& value);

} // namespace kneepoint
