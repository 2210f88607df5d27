#pragma once

#include "core/cluster/coordinator.h"
#include "core/cluster/team.h"

namespace kneepoint::cluster {

/// Chooses the agents, measures their clocks, gives them the bundle, and waits until each is ready.
Result<std::unique_ptr<Team>> hand_over(const QByteArray& bundle, bool has_secrets, const Options& options,
                                        const StopFlag& stop);

} // namespace kneepoint::cluster
