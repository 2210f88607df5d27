#include "core/engine/vu_driver.h"

#include "core/engine/script.h"

namespace kneepoint {
namespace {

/// A user whom this machine has no connection for tries again after this long.
constexpr Nanos pause_after_drop = std::chrono::milliseconds(100);

} // namespace

VuDriver::VuDriver(const Script& script, std::int64_t max_connections, const RunLink& link, Ledger& ledger,
                   Owner& owner)
    : script_(script), link_(link), ledger_(ledger), owner_(owner),
      pool_(script.endpoints, max_connections, *this),
      random_((static_cast<std::uint64_t>(script.seed) << 32) + ledger.source()) {}

bool VuDriver::would_connect() const {
    return pool_.would_connect(script_.steps.front().endpoint);
}

void VuDriver::start(std::int64_t user, Nanos planned) {
    if (spare_.empty()) {
        const auto added = spare_.emplace(spare_.end());
        added->place = added;
    }
    Vu& vu = spare_.front();
    vu.user = user;
    vu.planned = planned;
    vu.step = 0;
    vu.times = {};
    if (script_.body_bytes) {
        // Just before its time, since the last VU is due as the curve ends.
        vu.body_bytes = std::llround(script_.body_bytes->level_at(to_seconds(planned - Nanos(1))));
    }
    ledger_.start(planned);
    begin_step(vu, spare_, planned);
}

void VuDriver::begin_step(Vu& vu, std::list<Vu>& from, Nanos began) {
    vu.message = &script_.steps[vu.step].message;
    vu.step_began = began;
    vu.retries = 0;
    // Steps begin almost in order, so the place is found at once from the back.
    auto place = active_.end();
    while (place != active_.begin() &&
           (std::prev(place) == vu.place || std::prev(place)->step_began > began)) {
        --place;
    }
    active_.splice(place, from, vu.place);
    if (vu.place == active_.begin()) {
        owner_.wake_by(began + script_.timeout);
    }
    send(vu, false);
}

void VuDriver::send(Vu& vu, bool fresh) {
    const std::size_t endpoint = script_.steps[vu.step].endpoint;
    Connection::Shelf* own = script_.connection_per_vu ? &vu.own_connections : nullptr;
    if (Connection* connection = fresh ? pool_.acquire_fresh(endpoint, own) : pool_.acquire(endpoint, own)) {
        connection->send(vu);
    } else {
        withdraw(vu, Drop::ConnectionCap);
    }
}

bool VuDriver::retries(Vu& vu, const Ending& ending) {
    // A server that renews its connections can refuse one request on several in a row.
    constexpr int most_refusals = 4;
    const int allowed = ending.retry == Ending::Retry::IfIdempotent ? int{vu.message->is_idempotent}
                        : ending.retry == Ending::Retry::No         ? 0
                                                                    : most_refusals;
    if (vu.retries >= allowed) {
        return false;
    }
    ++vu.retries;
    if (ending.retry != Ending::Retry::NeverSent) {
        ledger_.resent(link_.now());
    }
    send(vu, true);
    return true;
}

void VuDriver::exchange_ended(Exchange& exchange, const Ending& ending) {
    auto& vu = static_cast<Vu&>(exchange);
    if (ending.drop) {
        withdraw(vu, *ending.drop);
    } else if (!retries(vu, ending)) {
        end_step(vu, ending.status >= 400 ? http_cause(ending.status) : ending.failure);
    }
}

void VuDriver::end_step(Vu& vu, std::optional<Cause> failure) {
    const Nanos now = link_.now();
    if (!failure) {
        vu.times.connect += vu.connecting;
        vu.times.tls += vu.securing;
        vu.times.wait += vu.first_byte_at - vu.written_at;
        vu.times.receive += link_.on_clock(now) - vu.first_byte_at;
    }
    if (script_.steps.size() > 1) {
        ledger_.end_step(vu.step, now, failure, now - vu.step_began);
    }
    if (failure || vu.step + 1 == script_.steps.size()) {
        ledger_.end(vu.planned, now, failure, vu.times);
        release(vu, active_);
        // A user who meets a failure still takes the pauses, or errors would multiply the load.
        Nanos think{};
        for (std::size_t step = vu.step; step < script_.steps.size(); ++step) {
            think += think_after(step);
        }
        owner_.vu_ended({vu.user, now, !failure, think});
        return;
    }
    const Nanos think = think_after(vu.step++);
    if (think == Nanos::zero()) {
        begin_step(vu, active_, now);
        return;
    }
    vu.times.think += think;
    vu.step_began = now + think;
    thinking_.splice(thinking_.end(), active_, vu.place);
    wakings_.emplace(vu.step_began, &vu);
    owner_.wake_by(vu.step_began);
}

Nanos VuDriver::think_after(std::size_t step) {
    const Think& think = script_.steps[step].think;
    if (think.most_s == 0) {
        return {};
    }
    return from_seconds(std::lerp(think.least_s, think.most_s, std::uniform_real_distribution()(random_)));
}

void VuDriver::withdraw(Vu& vu, Drop reason) {
    ledger_.withdraw(vu.planned, reason);
    release(vu, active_);
    owner_.vu_ended({vu.user, link_.now(), false, pause_after_drop});
}

void VuDriver::release(Vu& vu, std::list<Vu>& from) {
    while (!vu.own_connections.empty()) {
        closed(*vu.own_connections.back());
    }
    spare_.splice(spare_.begin(), from, vu.place);
}

void VuDriver::closed(Connection& connection) {
    pool_.retire(connection);
    // Its descriptor and its port are free only once it is destroyed.
    owner_.wake_by(link_.now());
}

void VuDriver::fail_steps_begun_by(Nanos time, Cause cause) {
    while (!active_.empty() && active_.front().step_began <= time) {
        Vu& vu = active_.front();
        vu.connection->cancel(vu);
        end_step(vu, cause);
    }
}

void VuDriver::attend(Nanos now) {
    fail_steps_begun_by(now - script_.timeout, Cause::Timeout);
    pool_.sweep();
    constexpr int most_in_a_turn = 64;
    for (int woken = 0; woken < most_in_a_turn && !wakings_.empty() && wakings_.top().first <= now; ++woken) {
        Vu& vu = *wakings_.top().second;
        wakings_.pop();
        ledger_.note_lateness(now, now - vu.step_began);
        begin_step(vu, thinking_, vu.step_began);
    }
}

Nanos VuDriver::next_attention() const {
    return std::min(active_.empty() ? Nanos::max() : active_.front().step_began + script_.timeout,
                    wakings_.empty() ? Nanos::max() : wakings_.top().first);
}

void VuDriver::stop_all(Nanos now) {
    fail_steps_begun_by(Nanos::max(), Cause::Stopped);
    wakings_ = {};
    while (!thinking_.empty()) {
        Vu& vu = thinking_.front();
        vu.times.think -= std::max(Nanos::zero(), vu.step_began - now);
        ledger_.end(vu.planned, now, Cause::Stopped, vu.times);
        release(vu, thinking_);
    }
}

} // namespace kneepoint
