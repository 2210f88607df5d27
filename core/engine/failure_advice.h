#pragma once

#include "core/net/connection.h"
#include "core/plan/plan.h"

namespace kneepoint {

/// Says why a request got no response, and what to check.
QString explain(const ExchangeResult& ending, const QUrl& url, const Plan& plan);

} // namespace kneepoint
