#pragma once

#include "core/cluster/agent_account.h"

#include <deque>

namespace kneepoint::cluster {

/// The agents' notes for the run, each distinct sentence once. One that not all agents made follows their
/// names.
QStringList merged_notes(const std::deque<AgentAccount>& accounts);

} // namespace kneepoint::cluster
