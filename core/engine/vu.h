#pragma once

#include "core/base/random.h"
#include "core/engine/check_outcome.h"
#include "core/engine/exchange_parts.h"
#include "core/engine/operation.h"
#include "core/engine/own_request.h"
#include "core/engine/session.h"
#include "core/engine/stream_reader.h"
#include "core/metrics/recorder.h"
#include "core/net/connection.h"
#include "core/protocols/http/message.h"

#include <list>

namespace kneepoint {

struct OpenSocket;

struct VuStart {
    /// An id that the driver's owner chooses, and gets back in `VuEnd`.
    std::int64_t user = 0;
    Nanos planned{};
    /// Counts from 0, and is unique in the run.
    std::int64_t number = 0;
    /// An index into `CompiledPlan::flows`.
    std::size_t flow = 0;
    /// The user may run another VU, which then keeps its values.
    bool may_return = false;
    /// The data row, for a VU that is not to be dealt one.
    std::optional<std::size_t> row;
    /// A concurrent user's number in its profile, from 0.
    std::optional<std::int64_t> user_number;
    /// Its first request leaves the idle connections to others.
    bool opens_connection = false;
};

/// The request that a strand is sending, or sent last.
struct RequestState : Exchange {
    std::size_t step = 0;
    /// Where the step's latency counts from. For the first step this is the planned time, so that the
    /// generator's own delay counts; for later ones, the end of the preceding pause.
    Nanos step_began{};
    Nanos step_ended{};
    /// From `step_began` to `step_ended`, less the time in checks.
    Nanos latency{};
    /// When the step times out. A stall of the generator does not count against the step.
    Nanos deadline{};
    /// How late the step began because other VUs' responses were being checked.
    Nanos held_up{};
    std::size_t endpoint = 0;
    /// How often this exchange was sent again because its connection had gone stale.
    int resends = 0;
    int redirects = 0;
    /// Kept only for a step whose extractors search them.
    std::vector<Hop> hops;
    /// How often the step has been tried again by its own `retry`.
    int retries = 0;
    Response response;
    StreamReader events;
    ExchangeResult ending;
    CheckOutcome outcome;
    /// If the step has failed, the VU does not go on.
    bool must_stop = false;
    /// The step's request, unless its prebuilt message serves; and that of a redirect or an embedded
    /// resource.
    std::unique_ptr<OwnRequest> filled;
    std::unique_ptr<OwnRequest> followed;

    /// The one that was sent last. Null for a prebuilt message.
    OwnRequest* own() const { return followed ? followed.get() : filled.get(); }
};

/// Where one line of steps has got to.
struct StrandState {
    /// An index into `CompiledPlan::operations`.
    std::size_t next = 0;
    /// When its last request, script or pause ended.
    Nanos ready{};
    /// To be waited before the next request. A `delay` is spent waiting for the server, and so is latency.
    Nanos pause{};
    Nanos delay{};
    /// The time in checks and scripts since the last response, which a pause makes up for.
    Nanos spent{};
    /// How much of the wait under way is a pause.
    Nanos pausing{};
    VuTimes times;
    /// Each strand has its own, so that a seed gives the same whichever response comes first.
    Random choices;
    Random generating;
    /// The run's grace has ended it, and it is to hold its WebSockets until that is over.
    Nanos holds_until = Nanos::min();
    /// A failure has ended it.
    bool is_stopped = false;
    /// It fetches the embedded resources of its parent's page.
    bool is_fetching = false;
    /// It has sent a request that it has yet to `Record`.
    bool is_recording = false;
    /// It lets other VUs have the thread, and is not waiting for any time.
    bool has_yielded = false;
};

/// What the strands of one VU have in common.
struct WholeState {
    int passes_left = 1;
    /// The user has already run the `once` steps.
    bool is_returning = false;
    /// It has come to a request.
    bool has_tried = false;
    /// It has neither reached the server nor waited, so its start has not been reported yet.
    bool may_be_withdrawn = true;
    /// The first, if there were several.
    std::optional<Cause> failure;
    /// It ends before its first request, and so does not count as sent. Without `drop`, it was never planned.
    bool is_withdrawn = false;
    std::optional<Drop> drop;
    /// Its user has no more rows or no more time.
    bool leaves = false;
    /// The total time spent in its checks and scripts.
    Nanos checking{};
};

/// One pass through a flow's steps. Steps that run at once each get a `Vu` too, as a strand of the whole.
struct Vu : RequestState, StrandState, WholeState, VuStart {
    struct Loop {
        int rounds = 0;
        int done = 0;
        Value::List items;
    };
    struct OpenBlock {
        /// Its `BeginBlock`.
        const Operation* operation = nullptr;
        Nanos began{};
        /// The strand's `times.think` when it began, unless its pauses count.
        std::optional<Nanos> think;
        std::optional<Cause> failure;
    };
    /// What the strands that have ended add to their parent.
    struct Join {
        int open = 0;
        Nanos ready{};
        Nanos paused_until{};
        /// Of the strand with the longest latency.
        Nanos latency{};
        VuTimes times;
    };

    /// The VU whose `WholeState`, session and loops count. That is this one, unless it has a parent.
    Vu* whole = this;
    Vu* parent = nullptr;
    Session session;
    std::vector<Loop> loops;
    std::vector<OpenBlock> blocks;
    Join join;
    /// The embedded resources that are still to be fetched, and those that the VU has already.
    QList<QUrl> to_fetch;
    QSet<QUrl> fetched;
    /// The one that this strand is fetching.
    QUrl resource;
    Connection::IdleList own_connections;
    /// The WebSockets whose steps this strand is within, the innermost last. Its parent's come before them.
    std::vector<OpenSocket*> sockets;

    /// `VuDriver::resume` is at work on it, and is to go on with it.
    bool is_running = false;
    bool is_due = false;
    std::list<Vu>* list = nullptr;
    std::list<Vu>::iterator place;
};

struct VuEnd {
    std::int64_t user = 0;
    Nanos time{};
    bool ok = false;
    /// The pause before this user's next VU.
    Nanos think{};
    /// The total time spent in the VU's checks and scripts.
    Nanos checking{};
    /// The user starts no other VU.
    bool leaves = false;
};

/// Sees all that VUs do, outside any load.
class VuObserver {
public:
    enum class Stage { Redirected, Fetched, Retried, Final };

    virtual void exchanged(const Vu& vu, Stage stage) = 0;
    /// A step that is no request has been taken, or has failed.
    virtual void passed(const Vu& vu, NodeId node, const CheckOutcome& what) = 0;
    virtual void ended(const Vu& vu) = 0;
    virtual bool has_seen_enough() const { return false; }

protected:
    ~VuObserver() = default;
};

} // namespace kneepoint
