#include "core/engine/vu_driver.h"

namespace kneepoint {

void VuDriver::run(Nanos from) {
    for (awake_by_ = from; clock_.now() < from;) {
        clock_.reactor().run_once(clock_.on_clock(from));
    }
    for (;;) {
        const Nanos expected = awake_by_;
        const Nanos now = read_clock();
        catch_up_.note_turn(now, std::max(Nanos(), now - expected), pool_.size());
        is_in_turn_ = true;
        poll(now);
        const std::optional<Nanos> next_turn = owner_.take_turn(now);
        is_in_turn_ = false;
        pool_.sweep();
        ended_sockets_.clear();
        if (!next_turn) {
            return;
        }
        // A steady beat lets a reactor leave its timer alone.
        const Nanos beat = (now / longest_between_turns + 1) * longest_between_turns;
        const Nanos until = std::min({*next_turn, next_deadline(), beat});
        awake_by_ = std::max(now, until);
        has_had_response_ = false;
        clock_.reactor().run_once(clock_.on_clock(until));
    }
}

Nanos VuDriver::read_clock() {
    // Under steady load, such a stall makes a tenth of a second's VUs start at least 50 ms late.
    constexpr Nanos min_stall = std::chrono::milliseconds(150);
    const Nanos now = clock_.now();
    if (now - awake_by_ >= min_stall) {
        recorder_.note_stall(awake_by_, now);
        allow_for_stall(awake_by_, now);
    }
    awake_by_ = now;
    return now;
}

void VuDriver::allow_for_stall(Nanos from, Nanos to) {
    for (std::size_t i = 0; i < active_.size(); ++i) {
        for (Vu& vu : active_[i]) {
            // No step gets more than a whole timeout from now, which also keeps the deadlines in order.
            vu.deadline =
                std::max(vu.deadline, std::min(vu.deadline + (to - from), to + compiled_.timeouts[i]));
        }
    }
    excused_until_ = to;
}

std::optional<Nanos> VuDriver::hold_back(std::size_t step, Nanos due, Nanos now) {
    const bool opens = !compiled_.connection_per_vu && step < compiled_.steps.size() &&
                       pool_.would_grow(compiled_.steps[step].endpoint);
    // Opening a connection costs as much as several requests, and slows each later one. So it waits for a
    // round with no response to read. Otherwise a thread that is a little behind would fall further behind.
    if (const Nanos opens_at = catch_up_.opens_at(due);
        opens && (opens_at > now || has_had_response_ || clock_.read_until() < due)) {
        return opens_at;
    }
    if (catch_up_.is_behind()) {
        // Catching up is part of the stall, and does not count towards a timeout either.
        excused_until_ = now;
    }
    catch_up_.note_start(now - due, opens);
    return std::nullopt;
}

void VuDriver::poll(Nanos now) {
    constexpr int max_in_a_turn = 64;
    // The response to a step with a later deadline may be waiting, unread.
    fail_steps_due_by(std::min(now, clock_.read_until()), Cause::Timeout);
    wakings_held_until_ = {};
    for (int woken = 0; woken < max_in_a_turn && !wakings_.empty() && wakings_.top().first <= now; ++woken) {
        Vu& vu = *wakings_.top().second;
        const auto* sending = std::get_if<operation::Send>(&compiled_.operations[vu.next].what);
        if (const auto held = sending != nullptr && !vu.may_return
                                  ? hold_back(sending->step, wakings_.top().first, now)
                                  : std::nullopt) {
            wakings_held_until_ = *held;
            return;
        }
        wakings_.pop();
        if (std::exchange(vu.has_yielded, false)) {
            vu.times.think += now - std::exchange(vu.ready, now);
        } else {
            recorder_.note_lateness(now, now - vu.ready);
        }
        resume(vu);
    }
}

Nanos VuDriver::next_deadline() const {
    Nanos next = wakings_.empty() ? Nanos::max() : std::max(wakings_.top().first, wakings_held_until_);
    for (const std::list<Vu>& list : active_) {
        next = list.empty() ? next : std::min(next, list.front().deadline);
    }
    return next;
}

} // namespace kneepoint
