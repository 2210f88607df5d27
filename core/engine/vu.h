#pragma once

#include "core/engine/session.h"
#include "core/metrics/recorder.h"
#include "core/net/connection.h"
#include "core/protocols/http/message.h"

#include <list>

namespace kneepoint {

struct VuStart {
    /// Whatever tells its owner who it is.
    std::int64_t user = 0;
    Nanos planned{};
    /// From 0, and unique in the run. It chooses the data row.
    std::int64_t number = 0;
    /// An index into `CompiledPlan::flows`.
    std::size_t flow = 0;
    /// The user may come back, and then keeps what its `once` steps gave.
    bool may_return = false;
};

/// One pass through a flow's steps.
struct Vu : Exchange, VuStart {
    std::size_t step = 0;
    int loops_left = 1;
    /// Its `once` steps are behind it.
    bool is_returning = false;
    /// The planned time for the first step, so that our own delay counts; then the end of the think time
    /// before.
    Nanos step_began{};
    /// When its step times out. Time in which the generator stood still does not count against the step.
    Nanos deadline{};
    /// How late its step began because other VUs' responses were being checked.
    Nanos held_up{};
    std::size_t endpoint = 0;
    int retries = 0;
    int redirects = 0;
    VuTimes times;
    /// The time that all its checks and extractors have taken.
    Nanos checking{};
    Session session;
    Response response;
    /// Only where the request is its own, and not the step's.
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
    /// The time that its checks and extractors took.
    Nanos checking{};
};

} // namespace kneepoint
