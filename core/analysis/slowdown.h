#pragma once

#include "core/analysis/episodes.h"

namespace kneepoint {

/// Whether the load was this high from the start. Those first seconds flatter any server, since its workers
/// have not yet met their long jobs.
bool had_head_start(const RequestFlow& flow, Stretch episode);

/// Where the backlog slowed the server down. A capacity that fell by itself, or an allowance that ran out, is
/// as low with a short queue as with a long one, and gives nothing here. The episode must have its regimes.
std::optional<Episode::Floor> find_floor(const RequestFlow& flow, const Episode& episode, const Seconds& busy,
                                         double uptime, bool load_rose, bool closed);

} // namespace kneepoint
