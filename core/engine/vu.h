#pragma once

#include "core/engine/session.h"
#include "core/metrics/recorder.h"
#include "core/net/connection.h"
#include "core/protocols/http/message.h"

#include <list>

namespace kneepoint {

struct VuStart {
    /// An id that the driver's owner chooses, and gets back in `VuEnd`.
    std::int64_t user = 0;
    Nanos planned{};
    /// Counts from 0, and is unique in the run.
    std::int64_t number = 0;
    /// An index into `CompiledPlan::flows`.
    std::size_t flow = 0;
    /// The user may run another VU, which then keeps the values and cookies from the `once` steps.
    bool may_return = false;
    /// The data row, for a VU that is not to be dealt one.
    std::optional<std::size_t> row;
};

/// One pass through a flow's steps.
struct Vu : Exchange, VuStart {
    std::size_t step = 0;
    int loops_left = 1;
    /// The user has already run the `once` steps.
    bool is_returning = false;
    /// The server has answered one of its requests.
    bool has_sent = false;
    /// Where the step's latency counts from. For the first step this is the planned time, so that the
    /// generator's own delay counts; for later ones, the end of the preceding think time.
    Nanos step_began{};
    /// When the step times out. A stall of the generator does not count against the step.
    Nanos deadline{};
    /// How late the step began because other VUs' responses were being checked.
    Nanos held_up{};
    std::size_t endpoint = 0;
    int retries = 0;
    int redirects = 0;
    VuTimes times;
    /// The total time spent in this VU's checks and extractors.
    Nanos checking{};
    Session session;
    Response response;
    /// A request built for this VU alone. `own` is null while the step's prebuilt message is used.
    struct OwnRequest {
        MessageParts parts;
        Message message;
    };
    std::unique_ptr<OwnRequest> own;
    Connection::IdleList own_connections;
    std::list<Vu>::iterator place;
};

struct VuEnd {
    std::int64_t user = 0;
    Nanos time{};
    bool ok = false;
    /// The pause before this user's next VU.
    Nanos think{};
    /// The total time spent in the VU's checks and extractors.
    Nanos checking{};
};

} // namespace kneepoint
