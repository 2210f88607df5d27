#pragma once

#include "core/plan/plan.h"

namespace kneepoint::har {

/// Such as "GET /orders/{order_id}", or "POST /graphql ListOrders".
QString step_name_of(const Request& request);

} // namespace kneepoint::har
