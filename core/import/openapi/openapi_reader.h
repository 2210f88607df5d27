#pragma once

#include "core/import/imported_plan.h"

namespace kneepoint::openapi {

/// For OpenAPI 2 or 3. Its plans have a scenario for each operation, since the file gives no order.
Result<ImportSource> open_description(Value root);

} // namespace kneepoint::openapi
