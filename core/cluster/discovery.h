#pragma once

#include "core/cluster/messages.h"

namespace kneepoint::cluster {

struct SeenAgent {
    Status status;
    Nanos round_trip{};
    /// Its clock less ours, right to within half the round trip.
    Nanos clock_ahead{};
};

struct Question {
    QByteArray subject;
    /// Empty for no more than the status.
    QByteArray data;
};

/// The answers, by name. It waits for `expected` of them, or for `patience`.
std::vector<SeenAgent> ask(Bus& bus, const std::vector<Question>& questions, std::size_t expected,
                           Nanos patience);

/// All that answer within half a second.
std::vector<SeenAgent> discover_agents(Bus& bus);

bool is_free(const Status& status);
/// "idle", "busy" or "of version 1.2, not 1.3".
QString describe_state(const Status& status);

} // namespace kneepoint::cluster
