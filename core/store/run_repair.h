#pragma once

#include "core/metrics/series.h"

namespace kneepoint {

/// Makes the counts of an unfinished run add up, by counting the VUs that were still under way as `stopped`.
/// Returns false where the counts cannot be right, which means that the file is damaged.
bool stop_unended_vus(Series& series, Interval& totals);

} // namespace kneepoint
