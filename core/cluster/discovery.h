#pragma once

#include "core/cluster/messages.h"

namespace kneepoint::cluster {

struct SeenAgent {
    Status status;
    Nanos round_trip{};
    /// The agent's clock minus ours, accurate to half the round trip.
    Nanos clock_ahead{};
};

struct Question {
    QByteArray subject;
    /// Empty to ask only for the status.
    QByteArray data;
};

/// Returns the agents that reply, sorted by name. Waits for `expected` replies, or for at most `timeout`.
std::vector<SeenAgent> ask(Bus& bus, const std::vector<Question>& questions, std::size_t expected,
                           Nanos timeout);

/// All agents that reply within half a second.
std::vector<SeenAgent> discover_agents(Bus& bus);

bool is_free(const Status& status);
/// "idle", "busy" or "of version 1.2, not 1.3".
QString describe_state(const Status& status);

} // namespace kneepoint::cluster
