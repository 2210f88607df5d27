#pragma once

#include "core/analysis/plateau.h"

#include <optional>

namespace kneepoint {

/// The limit where only some of a flow's requests queue, such as a cache's misses or those of one shard. The
/// others are served at any load, so throughput never levels off. The queue shows its limit all the same: the
/// slowest response of each second tells how far it has got through the arrivals, and the pace at which it
/// does so is the highest load that it can keep up with.
///
/// Nothing where that pace is unclear, or is the throughput, as it is where all requests share the queue.
std::optional<Plateau> partial_queue_in(const RequestFlow& flow, Stretch episode);

/// The limit where only some requests are refused: each VU/s above the limit then loses the same share.
std::optional<Plateau> partial_refusal_in(const RequestFlow& flow, Stretch episode);

} // namespace kneepoint
