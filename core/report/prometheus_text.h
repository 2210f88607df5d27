#pragma once

#include "core/report/report.h"

namespace kneepoint {

/// The run's figures so far, in Prometheus's text format.
QByteArray prometheus_text(const Report& report);

} // namespace kneepoint
