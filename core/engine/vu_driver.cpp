#include "core/engine/vu_driver.h"

#include "core/engine/redirect.h"
#include "core/engine/transcript.h"

#include <span>

namespace kneepoint {
namespace {

/// A user whose VU was dropped for lack of a connection tries again after this long.
constexpr Nanos pause_after_drop = std::chrono::milliseconds(100);
constexpr int max_redirects = 10;

/// Whether waiting for other VUs' checks made up much of a latency: over a fifth of it, and more than a busy
/// machine's usual noise.
bool is_distorted(Nanos latency, Nanos held_up) {
    return held_up > std::max<Nanos>(latency / 5, std::chrono::milliseconds(2));
}

} // namespace

VuDriver::VuDriver(const CompiledPlan& compiled, std::int64_t max_connections, const RunLink& link,
                   Recorder& recorder, Owner& owner)
    : compiled_(compiled), link_(link), recorder_(recorder), owner_(owner),
      pool_(compiled.endpoints, max_connections, *this),
      // Not the plan's seed: ${random} often makes unique names, which a second run must not repeat.
      random_(std::random_device()()), known_failures_(compiled.steps.size()) {}

void VuDriver::start(const VuStart& start) {
    if (spare_.empty()) {
        const auto added = spare_.emplace(spare_.end());
        added->place = added;
        added->copy = &added->response;
    }
    Vu& vu = spare_.front();
    static_cast<VuStart&>(vu) = start;
    vu.loops_left = observer_ ? 1 : compiled_.flows[vu.flow].loops;
    vu.times = {};
    vu.checking = {};
    vu.has_sent = false;
    if (compiled_.body_bytes) {
        // Read the curve just before the planned time, since the last VU is due exactly as the curve ends.
        vu.body_bytes = std::llround(compiled_.body_bytes->level_at(to_seconds(vu.planned - Nanos(1))));
    }
    open_session(vu);
    move_to_next_step(vu, compiled_.flows[vu.flow].first);
    recorder_.start(vu.planned, scenario_of(vu));
    begin_step(vu, spare_, vu.planned);
}

std::optional<std::size_t> VuDriver::scenario_of(const Vu& vu) const {
    return compiled_.scenarios > 1 ? std::optional(vu.flow) : std::nullopt;
}

std::size_t VuDriver::row_for(const Vu& vu) {
    const Flow& flow = compiled_.flows[vu.flow];
    if (vu.row || !flow.uses_data) {
        return vu.row.value_or(0);
    }
    if (!vu.may_return) {
        return compiled_.rows->next_for_vu(vu.flow, vu.number);
    }
    // A user with `once` steps is one account, even if it has to start over.
    const auto [lease, is_new] = leases_.try_emplace(vu.user);
    if (is_new || !flow.has_once) {
        lease->second = compiled_.rows->next_for_user(vu.flow, lease->second);
    }
    return lease->second.row;
}

void VuDriver::user_left(std::int64_t user, std::size_t flow) {
    if (compiled_.flows[flow].has_once && !compiled_.flows[flow].max_vus) {
        return;
    }
    if (const auto lease = leases_.extract(user)) {
        compiled_.rows->release(lease.mapped());
    }
}

void VuDriver::open_session(Vu& vu) {
    auto kept = vu.may_return && compiled_.flows[vu.flow].has_once ? kept_sessions_.extract(vu.user)
                                                                   : decltype(kept_sessions_)::node_type();
    vu.is_returning = !kept.empty();
    if (vu.is_returning) {
        vu.session = std::move(kept.mapped());
        return;
    }
    const DataTable& data = compiled_.data;
    const std::size_t row = row_for(vu);
    if (compiled_.has_setup() && vu.flow < compiled_.scenarios) {
        compiled_.logins->update(logins_, logins_version_);
        vu.session = (*logins_)[row % logins_->size()];
        vu.session.logins = logins_;
        vu.session.login = row % logins_->size();
    } else {
        vu.session.values.assign(compiled_.value_count, QString());
        vu.session.cookies.clear();
        vu.session.logins.reset();
    }
    std::copy_n(data.cells.begin() + static_cast<std::ptrdiff_t>(row) * data.columns.size(),
                data.columns.size(), vu.session.values.begin());
}

bool VuDriver::move_to_next_step(Vu& vu, std::size_t from) const {
    const Flow& flow = compiled_.flows[vu.flow];
    for (vu.step = from;; ++vu.step) {
        if (vu.step == flow.end) {
            vu.is_returning = true;
            if (--vu.loops_left == 0) {
                return false;
            }
            vu.step = flow.first;
        }
        if (!vu.is_returning || !compiled_.steps[vu.step].once) {
            return true;
        }
    }
}

void VuDriver::begin_step(Vu& vu, std::list<Vu>& from, Nanos began) {
    const CompiledStep& step = compiled_.steps[vu.step];
    if (compiled_.counts_steps) {
        recorder_.begin_step(vu.step, began);
    }
    vu.step_began = began;
    vu.deadline = std::max(began, stalled_until_) + compiled_.timeout;
    vu.held_up = checks_.length_after(began);
    vu.endpoint = step.endpoint;
    vu.kind = vu.step;
    vu.redirects = 0;
    vu.response.keep = observer_ ? Response::Keep::All : step.keep;
    vu.response.known_failures = &known_failures_[vu.step];
    vu.own.reset();
    if (vu.session.logins) {
        compiled_.logins->update(logins_, logins_version_);
        if (vu.session.logins != logins_) {
            vu.session.renew(logins_);
        }
    }
    // Steps begin almost in deadline order, so searching from the back is quick.
    auto place = active_.end();
    while (place != active_.begin() &&
           (std::prev(place) == vu.place || std::prev(place)->deadline > vu.deadline)) {
        --place;
    }
    active_.splice(place, from, vu.place);
    if (vu.place == active_.begin()) {
        owner_.wake_by(vu.deadline);
    }
    if (step.message && vu.session.cookies.is_empty() && !observer_) {
        vu.message = &*step.message;
        vu.retries = 0;
        send(vu, false);
    } else if (auto parts = step.request.fill(context_for(vu))) {
        send_own(vu, std::move(*parts));
    } else {
        end_step(
            vu, {},
            {Cause::Check,
             QObject::tr(
                 "A value of \".\" or \"..\" would change the URL's path, so the request was not sent.")},
            link_.now());
    }
}

void VuDriver::send_own(Vu& vu, MessageParts parts) {
    parts.cookies = vu.session.cookies.header_for(parts);
    Message message = pool_.endpoint(vu.endpoint).message_for(parts);
    vu.own = std::make_unique<Vu::OwnRequest>(Vu::OwnRequest{std::move(parts), std::move(message)});
    vu.message = &vu.own->message;
    vu.retries = 0;
    send(vu, false);
}

void VuDriver::send(Vu& vu, bool fresh) {
    vu.response.clear();
    Connection::IdleList* own = compiled_.connection_per_vu ? &vu.own_connections : nullptr;
    if (Connection* connection =
            fresh ? pool_.acquire_fresh(vu.endpoint, own) : pool_.acquire(vu.endpoint, own)) {
        connection->send(vu);
    } else {
        give_up(vu, Drop::ConnectionCap);
    }
}

bool VuDriver::retries(Vu& vu, const ExchangeResult& ending) {
    // A server that recycles its connections can refuse the same request on several in a row.
    constexpr int max_refusals = 4;
    const int allowed = ending.retry == Retry::IfIdempotent ? int{vu.message->is_idempotent}
                        : ending.retry == Retry::No         ? 0
                                                            : max_refusals;
    if (vu.retries >= allowed) {
        return false;
    }
    ++vu.retries;
    if (ending.retry != Retry::NeverSent) {
        recorder_.resent(link_.now());
    }
    send(vu, true);
    return true;
}

void VuDriver::exchange_ended(Exchange& exchange, const ExchangeResult& ending) {
    auto& vu = static_cast<Vu&>(exchange);
    const Nanos now = link_.now();
    recorder_.note_traffic(vu.step, now, ending.status, std::exchange(vu.bytes, {}));
    if (ending.drop) {
        give_up(vu, *ending.drop);
    } else if (ending.status > 0) {
        take_response(vu, ending, now);
    } else if (!retries(vu, ending)) {
        end_step(vu, ending, {ending.failure, ending.detail}, now);
    }
}

void VuDriver::take_response(Vu& vu, const ExchangeResult& ending, Nanos received) {
    const CompiledStep& step = compiled_.steps[vu.step];
    vu.has_sent = true;
    vu.times.connect += vu.connecting;
    vu.times.tls += vu.securing;
    vu.times.wait += vu.first_byte_at - vu.written_at;
    vu.times.receive += link_.on_clock(received) - vu.first_byte_at;
    if (!vu.response.headers.isEmpty()) {
        vu.session.cookies.take_from(vu.response, vu.own ? vu.own->parts : step.request.fixed_parts());
    }
    auto next = step.follows_redirects && ending.status / 100 == 3
                    ? redirected(vu.own ? vu.own->parts : *step.request.fill(context_for(vu)), ending.status,
                                 vu.response)
                    : std::nullopt;
    if (!next) {
        check_response(vu, ending, received);
        return;
    }
    if (compiled_.other_origins->forbidden_host(next->url)) {
        end_step(vu, ending,
                 {Cause::Check, QObject::tr("A redirect leads to a host that this agent may not send to.")},
                 received);
        return;
    }
    const auto endpoint = pool_.find_or_add(next->url, *compiled_.other_origins);
    if (++vu.redirects > max_redirects || !endpoint) {
        end_step(vu, ending,
                 {Cause::Check, QObject::tr("There are too many redirects, or they lead to too many hosts.")},
                 received);
        return;
    }
    if (observer_) {
        observer_(vu, ending, {}, false);
    }
    vu.endpoint = *endpoint;
    send_own(vu, std::move(*next));
}

void VuDriver::check_response(Vu& vu, const ExchangeResult& ending, Nanos received) {
    const Nanos unread = checks_.follows_at_once(received) ? checks_.length_after(vu.step_began) : Nanos();
    if (is_distorted(received - vu.step_began, std::max(vu.held_up, unread))) {
        recorder_.note_held_up(received);
    }
    const ResponseChecks& checks = compiled_.steps[vu.step].checks;
    // gRPC reports its errors in a response whose HTTP status is 200.
    const CheckOutcome outcome = ending.grpc_status != 0 && ending.status < 400
                                     ? CheckOutcome{grpc_cause(ending.grpc_status)}
                                     : checks.apply(ending.status, vu.response, vu.session, context_for(vu));
    Nanos checked = received;
    if (checks.needs() != Response::Keep::Nothing) {
        checked = link_.now();
        checks_.add(received, checked);
        vu.checking += checked - received;
    }
    end_step(vu, ending, outcome, received, checked - received);
}

void VuDriver::end_step(Vu& vu, const ExchangeResult& ending, const CheckOutcome& outcome, Nanos ended,
                        Nanos checking) {
    const std::size_t step = vu.step;
    if (observer_) {
        observer_(vu, ending, outcome, true);
    }
    if (compiled_.counts_steps) {
        recorder_.end_step(step, ended, outcome.failure, ended - vu.step_began);
    }
    if (outcome.failure && outcome.failure != Cause::Stopped) {
        keep_example(vu, *outcome.failure, outcome.reason);
    }
    if (outcome.failure || !move_to_next_step(vu, step + 1)) {
        end_vu(vu, ended, checking, outcome.failure, step);
        return;
    }
    const Nanos think = think_after(step);
    vu.times.think += std::max(think, checking);
    if (think <= checking) {
        begin_step(vu, active_, ended + checking);
        return;
    }
    vu.step_began = ended + think;
    thinking_.splice(thinking_.end(), active_, vu.place);
    wakings_.emplace(vu.step_began, &vu);
    owner_.wake_by(vu.step_began);
}

void VuDriver::end_vu(Vu& vu, Nanos ended, Nanos checking, std::optional<Cause> failure,
                      std::size_t last_step) {
    const Flow& flow = compiled_.flows[vu.flow];
    recorder_.end(vu.planned, ended, failure, vu.times, scenario_of(vu));
    // After a failure, the user still takes the remaining think times, or errors would multiply the load.
    Nanos think{};
    for (std::size_t step = last_step; step < flow.end; ++step) {
        think += step == last_step || !compiled_.steps[step].once ? think_after(step) : Nanos();
    }
    // A user who has not got past the `once` steps starts over.
    vu.is_returning =
        vu.is_returning ||
        std::ranges::none_of(std::span(compiled_.steps).subspan(last_step, flow.end - last_step),
                             &CompiledStep::once);
    if (vu.may_return && flow.has_once && vu.is_returning) {
        kept_sessions_[vu.user] = std::move(vu.session);
    }
    release(vu, active_);
    owner_.vu_ended({vu.user, ended + checking, !failure, std::max(think - checking, Nanos()), vu.checking});
}

void VuDriver::keep_example(const Vu& vu, Cause cause, const QString& reason) {
    if (std::bitset<1000>& known = known_failures_[vu.step]; !known.test(static_cast<std::size_t>(cause))) {
        known.set(static_cast<std::size_t>(cause),
                  ++example_counts_[{vu.step, cause}] == Example::max_of_a_kind);
        recorder_.add_example(example_of(vu, compiled_, cause, reason));
    }
}

Nanos VuDriver::think_after(std::size_t step) {
    const Think& think = compiled_.steps[step].think;
    if (think.max_s == 0 || observer_) {
        return {};
    }
    return from_seconds(std::lerp(think.min_s, think.max_s, std::uniform_real_distribution()(random_)));
}

void VuDriver::give_up(Vu& vu, Drop reason) {
    const Cause cause = std::ranges::find(limit_causes, reason, &std::pair<Drop, Cause>::first)->second;
    if (vu.redirects > 0) {
        end_step(vu, {}, {cause}, link_.now());
        return;
    }
    if (compiled_.counts_steps) {
        recorder_.withdraw_step(vu.step, vu.step_began);
    }
    if (vu.has_sent) {
        end_vu(vu, link_.now(), {}, cause, vu.step);
        return;
    }
    recorder_.withdraw(vu.planned, reason, scenario_of(vu));
    release(vu, active_);
    owner_.vu_ended({vu.user, link_.now(), false, pause_after_drop});
}

void VuDriver::release(Vu& vu, std::list<Vu>& from) {
    while (!vu.own_connections.empty()) {
        closed(*vu.own_connections.back());
    }
    vu.response.clear();
    spare_.splice(spare_.begin(), from, vu.place);
}

void VuDriver::closed(Connection& connection) {
    pool_.retire(connection);
    // Wake at once: the connection's descriptor and port are freed only when `poll` destroys it.
    owner_.wake_by(link_.now());
}

void VuDriver::fail_steps_due_by(Nanos time, Cause cause) {
    while (!active_.empty() && active_.front().deadline <= time) {
        Vu& vu = active_.front();
        vu.connection->cancel(vu);
        const Nanos now = link_.now();
        recorder_.note_traffic(vu.step, now, 0, std::exchange(vu.bytes, {}));
        end_step(vu, {.failure = cause}, {cause}, now);
    }
}

void VuDriver::allow_for_stall(Nanos from, Nanos to) {
    for (Vu& vu : active_) {
        // No step gets more than a whole timeout from now, which also keeps the deadlines in order.
        vu.deadline = std::max(vu.deadline, std::min(vu.deadline + (to - from), to + compiled_.timeout));
    }
    stalled_until_ = to;
}

void VuDriver::poll(Nanos now, Nanos read_until) {
    fail_steps_due_by(std::min(now, read_until), Cause::Timeout);
    pool_.sweep();
    constexpr int max_in_a_turn = 64;
    for (int woken = 0; woken < max_in_a_turn && !wakings_.empty() && wakings_.top().first <= now; ++woken) {
        Vu& vu = *wakings_.top().second;
        wakings_.pop();
        recorder_.note_lateness(now, now - vu.step_began);
        begin_step(vu, thinking_, vu.step_began);
    }
}

Nanos VuDriver::next_deadline() const {
    return std::min(active_.empty() ? Nanos::max() : active_.front().deadline,
                    wakings_.empty() ? Nanos::max() : wakings_.top().first);
}

void VuDriver::stop_all(Nanos now) {
    fail_steps_due_by(Nanos::max(), Cause::Stopped);
    wakings_ = {};
    while (!thinking_.empty()) {
        Vu& vu = thinking_.front();
        vu.times.think -= std::max(Nanos::zero(), vu.step_began - now);
        recorder_.end(vu.planned, now, Cause::Stopped, vu.times, scenario_of(vu));
        release(vu, thinking_);
    }
}

} // namespace kneepoint
