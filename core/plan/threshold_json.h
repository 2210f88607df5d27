#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/threshold.h"

#include <vector>

namespace kneepoint {

std::vector<Threshold> read_thresholds(JsonReader reader);
Value write_thresholds(const std::vector<Threshold>& thresholds);

} // namespace kneepoint
