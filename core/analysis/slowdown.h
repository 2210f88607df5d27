#pragma once

#include "core/analysis/episodes.h"

namespace kneepoint {

/// Where the backlog slowed the server down. A capacity that fell by itself, or an allowance that ran out, is
/// as low with a short queue as with a long one, and gives nothing here. The episode must have its regimes.
std::optional<Episode::Floor> find_floor(const RequestFlow& flow, const Episode& episode, const Seconds& busy,
                                         double uptime, bool load_rose);

} // namespace kneepoint
