#pragma once

#include "core/plan/plan.h"
#include "core/plan/schedule.h"

namespace kneepoint {

/// One sender's share of each of `load_streams`. Each stream's round of senders goes on where the one before
/// it ended, or the first sender would get every scenario's first user.
std::vector<Share> shards_of(const Plan& plan, Share share);

} // namespace kneepoint
