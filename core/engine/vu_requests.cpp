#include "core/base/http_status.h"
#include "core/engine/redirect.h"
#include "core/engine/vu_driver.h"

namespace kneepoint {
namespace {

constexpr int max_redirects = 10;

/// Whether waiting for other VUs' checks made up much of a latency: over a fifth of it, and more than a busy
/// machine's usual noise.
bool is_distorted(Nanos latency, Nanos held_up) {
    return held_up > std::max<Nanos>(latency / 5, std::chrono::milliseconds(2));
}

/// Whether the response's `StreamReading` judges its gRPC status.
bool is_grpc_call(const CompiledStep& step, int status) {
    return step.stream && step.stream->grpc && status / 100 == 2;
}

} // namespace

const MessageParts& VuDriver::parts_sent(const Vu& vu) const {
    return vu.own() != nullptr ? vu.own()->parts : compiled_.steps[vu.step].request.fixed_parts();
}

bool VuDriver::begin_step(Vu& vu, std::size_t index, bool continues) {
    const CompiledStep& step = compiled_.steps[index];
    Session& session = vu.whole->session;
    sessions_.renew(session);
    const bool is_prebuilt = step.message && (session.cookies.is_empty() || step.socket_message) &&
                             !step.checks.reads_exchange() && interpreter_.observer == nullptr;
    // A retry sends what the first try did.
    if (vu.retries == 0 || !vu.filled) {
        std::unique_ptr<OwnRequest> request = is_prebuilt ? nullptr : spare_requests_.take(index);
        const QUrl last_url =
            step.request.reads_last_url() && vu.whole->has_tried ? parts_sent(vu).url.whole() : QUrl();
        if (const Result<> filled =
                request ? step.request.refill(request->parts, interpreter_.context_for(vu), last_url)
                        : Result<>();
            !filled) {
            interpreter_.fail_unsent(vu, filled.error());
            return false;
        }
        spare_requests_.give(vu.filled);
        vu.filled = std::move(request);
    }
    if (vu.retries > 0) {
        recorder_.retried(vu.ready);
    }
    vu.step = index;
    vu.must_stop = !continues;
    vu.is_recording = true;
    vu.whole->has_tried = true;
    vu.endpoint = step.endpoint;
    vu.followed.reset();
    vu.response.keep = interpreter_.observer != nullptr ? Response::Keep::All : step.keep;
    if (compiled_.counts_steps) {
        recorder_.begin_step(vu.step, vu.ready);
    }
    await_response(vu);
    vu.message = vu.filled ? nullptr : &*step.message;
    if (step.socket_message) {
        exchange_message(vu);
    } else if (vu.filled) {
        send_own(vu);
    } else {
        send(vu, false);
    }
    return true;
}

void VuDriver::await_response(Vu& vu) {
    const std::size_t timeout = compiled_.steps[vu.step].timeout;
    vu.step_began = vu.ready;
    vu.deadline = std::max(vu.ready, excused_until_) + compiled_.timeouts[timeout];
    vu.held_up = interpreter_.checks.length_after(vu.ready);
    vu.spent = {};
    vu.kind = vu.step;
    vu.redirects = 0;
    vu.hops.clear();
    vu.resends = 0;
    vu.response.known_failures = interpreter_.known_failures(vu.step);
    // Steps begin almost in deadline order, so searching from the back is quick.
    std::list<Vu>& active = active_[timeout];
    auto place = active.end();
    while (place != active.begin() && std::prev(place)->deadline > vu.deadline) {
        --place;
    }
    move_to(active, vu, place);
}

void VuDriver::follow(Vu& vu, MessageParts parts) {
    vu.followed = std::make_unique<OwnRequest>(OwnRequest{std::move(parts)});
    send_own(vu);
}

void VuDriver::send_own(Vu& vu) {
    OwnRequest& request = *vu.own();
    vu.whole->session.cookies.add_to(request.parts);
    write_message(request.parts, pool_.endpoint(vu.endpoint).framing, request.message);
    vu.message = &request.message;
    vu.resends = 0;
    send(vu, false);
}

void VuDriver::send(Vu& vu, bool fresh) {
    const std::optional<CompiledStream>& stream = compiled_.steps[vu.step].stream;
    vu.response.clear();
    vu.events.expect(stream && !vu.is_fetching ? &*stream : nullptr, vu.step, vu.step_began);
    Connection::IdleList* own = compiled_.connection_per_vu ? &vu.whole->own_connections : nullptr;
    if (Connection* connection = std::exchange(vu.opens_connection, false) || fresh
                                     ? pool_.acquire_fresh(vu.endpoint, own)
                                     : pool_.acquire(vu.endpoint, own)) {
        connection->send(vu);
    } else {
        give_up(vu, Drop::ConnectionCap);
    }
}

bool VuDriver::resends(Vu& vu, const ExchangeResult& ending) {
    // A server that recycles its connections can refuse the same request on several in a row.
    constexpr int max_refusals = 4;
    const int allowed = ending.retry == Retry::IfIdempotent ? int{vu.message->is_idempotent}
                        : ending.retry == Retry::No         ? 0
                                                            : max_refusals;
    if (vu.resends >= allowed) {
        return false;
    }
    ++vu.resends;
    if (ending.retry != Retry::NeverSent) {
        recorder_.resent(clock_.now());
    }
    send(vu, true);
    return true;
}

void VuDriver::exchange_ended(Exchange& exchange, const ExchangeResult& ending) {
    auto& vu = static_cast<Vu&>(exchange);
    const Nanos now = clock_.now();
    has_had_response_ = has_had_response_ || ending.status > 0;
    recorder_.note_traffic(vu.step, now, ending.status, std::exchange(vu.bytes, {}));
    if (ending.status == http_switching_protocols && compiled_.steps[vu.step].socket) {
        adopt_socket(vu);
    }
    if (ending.drop) {
        give_up(vu, *ending.drop);
    } else if (ending.status > 0) {
        take_response(vu, ending, now);
    } else if (!resends(vu, ending)) {
        end_exchange(vu, ending, {ending.failure, ending.detail}, now);
    }
}

void VuDriver::take_response(Vu& vu, const ExchangeResult& ending, Nanos received) {
    const CompiledStep& step = compiled_.steps[vu.step];
    vu.whole->may_be_withdrawn = false;
    vu.times.connect += vu.connecting;
    vu.times.tls += vu.securing;
    vu.times.wait += vu.first_byte_at - vu.written_at;
    vu.times.receive += clock_.on_clock(received) - vu.first_byte_at;
    if (!vu.response.server_timing.empty() && !vu.is_fetching) {
        recorder_.note_server_timing(vu.step, received, vu.response.server_timing);
    }
    if (!vu.response.headers.empty()) {
        vu.whole->session.cookies.take_from(vu.response, parts_sent(vu));
    }
    auto next = (step.follows_redirects || vu.is_fetching) && ending.status / 100 == 3
                    ? redirected(vu.own() != nullptr ? vu.own()->parts : *step.request.fill({{}}),
                                 ending.status, vu.response, step.redirect_rules)
                    : std::nullopt;
    if (!next || (vu.is_fetching && !takes_resource(vu, next->url.whole()))) {
        check_response(vu, ending, received);
        return;
    }
    if (compiled_.other_origins->forbidden_host(next->url.whole())) {
        end_exchange(
            vu, ending,
            {Cause::Check, QObject::tr("A redirect leads to a host that this agent may not send to.")},
            received);
        return;
    }
    const auto endpoint = pool_.find_or_add(next->url.whole(), *compiled_.other_origins);
    if (++vu.redirects > max_redirects || !endpoint) {
        end_exchange(
            vu, ending,
            {Cause::Check, QObject::tr("There are too many redirects, or they lead to too many hosts.")},
            received);
        return;
    }
    if (interpreter_.observer != nullptr) {
        vu.ending = ending;
        vu.outcome = {};
        interpreter_.observer->exchanged(vu, VuObserver::Stage::Redirected);
    }
    if (step.checks.reads_exchange()) {
        vu.hops.push_back({parts_sent(vu).url.whole(), head_of(vu.response)});
    }
    vu.endpoint = *endpoint;
    follow(vu, std::move(*next));
}

void VuDriver::check_response(Vu& vu, const ExchangeResult& ending, Nanos received) {
    const CheckStreak& streak = interpreter_.checks;
    const Nanos unread = streak.follows_at_once(received) ? streak.length_after(vu.step_began) : Nanos();
    if (is_distorted(received - vu.step_began, std::max(vu.held_up, unread))) {
        recorder_.note_held_up(received);
    }
    static const ResponseChecks status_alone;
    const ResponseChecks& checks = vu.is_fetching ? status_alone : compiled_.steps[vu.step].checks;
    vu.ready = received;
    vu.ending.status = ending.status;
    constexpr qsizetype longest_quick_body = 4 << 10;
    constexpr Nanos longest_quick_check = std::chrono::microseconds(20);
    // Requests that are queued must not wait for these checks.
    if (checks.needs() == Response::Keep::All &&
        (!has_quick_checks_[vu.step] || vu.response.body.size() > longest_quick_body)) {
        clock_.reactor().flush();
    }
    // gRPC reports its errors in a response whose HTTP status is 200.
    CheckOutcome outcome = ending.grpc_status != 0 && ending.status < 400 &&
                                   !is_grpc_call(compiled_.steps[vu.step], ending.status)
                               ? CheckOutcome{grpc_cause(ending.grpc_status)}
                               : vu.events.conclusion();
    if (!outcome.failure) {
        outcome = checks.apply(
            {ending.status, vu.response, to_ms(received - vu.step_began), parts_sent(vu), vu.hops},
            vu.whole->session, vu.choices, interpreter_.context_for(vu));
    }
    if (outcome.failure) {
        outcome = interpreter_.take_expression_failure().value_or(outcome);
    }
    if (checks.needs() != Response::Keep::Nothing) {
        // An expression in a check has booked its own time.
        interpreter_.spend(vu, vu.ready);
        has_quick_checks_[vu.step] = vu.ready - received < longest_quick_check;
    }
    end_exchange(vu, ending, std::move(outcome), received);
}

void VuDriver::end_exchange(Vu& vu, const ExchangeResult& ending, CheckOutcome outcome, Nanos ended) {
    vu.events.stop_waiting();
    vu.ending = ending;
    vu.outcome = std::move(outcome);
    vu.step_ended = ended;
    vu.latency = ended - vu.step_began;
    vu.ready = std::max(vu.ready, ended);
    if (ending.failure) {
        vu.whole->may_be_withdrawn = false;
        vu.times.wait += vu.redirects == 0 ? vu.latency : Nanos();
    }
    vu.must_stop = vu.must_stop || vu.outcome.failure == Cause::Stopped;
    move_to(waiting_, vu, waiting_.end());
    resume(vu);
}

void VuDriver::record(Vu& vu, std::size_t send) {
    const CompiledStep& step = compiled_.steps[vu.step];
    const bool is_retried = is_to_be_retried(vu, step);
    vu.is_recording = false;
    if (interpreter_.observer != nullptr) {
        interpreter_.observer->exchanged(vu,
                                         is_retried ? VuObserver::Stage::Retried : VuObserver::Stage::Final);
    }
    if (compiled_.counts_steps) {
        recorder_.end_step(vu.step, vu.step_ended, vu.outcome.failure, vu.latency, vu.step_began);
    }
    vu.events.record(vu.outcome.failure, vu.step_ended);
    vu.retries = is_retried ? vu.retries + 1 : 0;
    if (!vu.outcome.failure) {
        return;
    }
    interpreter_.keep_example(vu, vu.outcome);
    if (is_retried) {
        vu.delay = from_seconds(step.retry.backoff_s);
    } else {
        Interpreter::fail(vu, *vu.outcome.failure, !vu.must_stop);
    }
    // A strand that stops has not got past its step.
    vu.next = is_retried || vu.is_stopped ? send : vu.next;
}

void VuDriver::give_up(Vu& vu, Drop reason) {
    const Cause cause = std::ranges::find(limit_causes, reason, &std::pair<Drop, Cause>::first)->second;
    if (vu.redirects > 0 || vu.is_fetching) {
        end_exchange(vu, {}, {cause}, clock_.now());
        return;
    }
    vu.events.expect(nullptr, vu.step, {});
    if (compiled_.counts_steps) {
        recorder_.withdraw_step(vu.step, vu.step_began);
    }
    vu.whole->is_withdrawn = vu.parent == nullptr && vu.may_be_withdrawn && !vu.failure;
    vu.whole->drop = reason;
    vu.ready = clock_.now();
    Interpreter::fail(vu, cause, false);
    move_to(waiting_, vu, waiting_.end());
    resume(vu);
}

void VuDriver::abandon(Vu& vu, CheckOutcome outcome) {
    compiled_.steps[vu.step].socket_message ? stop_awaiting(vu, outcome) : vu.connection->cancel(vu);
    const Nanos now = clock_.now();
    recorder_.note_traffic(vu.step, now, 0, std::exchange(vu.bytes, {}));
    const ExchangeResult ending{.failure = outcome.failure};
    end_exchange(vu, ending, std::move(outcome), now);
}

void VuDriver::fail_steps_due_by(Nanos time, Cause cause) {
    for (std::list<Vu>& active : active_) {
        while (!active.empty() && active.front().deadline <= time) {
            abandon(active.front(), {cause});
        }
    }
}

} // namespace kneepoint
