#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint {

// The keys of a plan that say how servers are reached: protocol, proxy, addresses and TLS.

void read_connections(JsonReader& reader, const QDir& folder, Plan& plan);
Value::Object write_connections(const Plan& plan, const QDir& folder);

} // namespace kneepoint
