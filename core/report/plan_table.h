#pragma once

#include "core/metrics/run.h"
#include "core/report/text_table.h"

namespace kneepoint {

/// The run's plan in words, with no header.
TextTable plan_table(const Run& run);

} // namespace kneepoint
