#pragma once

#include "core/import/imported_plan.h"

namespace kneepoint {

/// Such as `${token} comes from POST /login, by $.token, and goes to GET /orders.`
QString sentence_for(const Correlation& correlation);

} // namespace kneepoint
