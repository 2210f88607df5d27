#pragma once

#include "core/plan/load.h"

namespace kneepoint::jmx {

/// Reads an Open Model Thread Group's schedule, such as `rate(0) random_arrivals(1 min) rate(10/s)`.
Result<RateLoad> read_schedule(QString schedule);

} // namespace kneepoint::jmx
