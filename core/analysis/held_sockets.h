#pragma once

#include "core/metrics/run.h"

namespace kneepoint {

/// The number of WebSockets at which a server takes no more.
struct SocketLimit {
    std::int64_t open = 0;
    /// When it first held that many.
    double time_s = 0;
    /// The end of the last second in which it turned further ones away.
    double until_s = 0;
    /// How it turns further ones away.
    Cause failure = Cause::Reset;
    /// Few were opened from then on, so no limit on new connections a second can explain it.
    bool is_certain = false;
};

/// At the end of each second. Empty for a run with no WebSocket.
std::vector<std::int64_t> open_sockets(const Run& run);

/// There is one where WebSockets failed while the most were open, and hardly before.
std::optional<SocketLimit> find_socket_limit(const Run& run);

} // namespace kneepoint
