#include "core/engine/vu_driver.h"

#include "core/base/overloaded.h"

namespace kneepoint {
namespace {

/// A user whose VU was dropped for lack of a connection tries again after this long.
constexpr Nanos pause_after_drop = std::chrono::milliseconds(100);
/// The least pause of a user whose VU sent nothing, who would otherwise keep the thread busy.
constexpr Nanos pause_after_idle_vu = std::chrono::milliseconds(1);
/// A strand that carries out this many operations without waiting lets the others have the thread.
constexpr int operations_in_a_turn = 500;

} // namespace

VuDriver::VuDriver(const CompiledPlan& compiled, std::int64_t max_connections, const RunClock& clock,
                   Recorder& recorder, Owner& owner)
    : compiled_(compiled), clock_(clock), recorder_(recorder), owner_(owner),
      active_(compiled.timeouts.size()), pool_(clock.reactor(), compiled.endpoints, max_connections, *this),
      sessions_(compiled), interpreter_(compiled, clock, recorder, sessions_),
      has_quick_checks_(compiled.steps.size()), spare_requests_(compiled.steps) {}

void VuDriver::move_to(std::list<Vu>& list, Vu& vu, std::list<Vu>::iterator before) {
    list.splice(before, *std::exchange(vu.list, &list), vu.place);
}

Vu& VuDriver::take_spare(const VuStart& start) {
    if (spare_.empty()) {
        const auto added = spare_.emplace(spare_.end());
        added->place = added;
        added->list = &spare_;
        added->events.attach(stream_context_, *added, added->response);
    }
    Vu& vu = spare_.front();
    move_to(waiting_, vu, waiting_.end());
    static_cast<VuStart&>(vu) = start;
    static_cast<StrandState&>(vu) = {};
    vu.whole = &vu;
    vu.parent = nullptr;
    vu.retries = 0;
    vu.ending.status = 0;
    vu.outcome.failure.reset();
    return vu;
}

void VuDriver::start(const VuStart& start) {
    const bool was_in_turn = std::exchange(is_in_turn_, true);
    Vu& vu = take_spare(start);
    const Flow& flow = compiled_.flows[vu.flow];
    // The set-up numbers its VUs from 0 too.
    const std::uint64_t stream = vu.flow < compiled_.scenarios ? vu.number : ~vu.number;
    vu.choices = Random(compiled_.choice_seed, stream);
    vu.generating = Random(compiled_.value_seed, stream);
    static_cast<WholeState&>(vu) = {.passes_left = interpreter_.observer != nullptr ? 1 : flow.passes};
    vu.next = flow.start;
    vu.step = flow.first_step;
    vu.ready = vu.planned;
    if (compiled_.body_bytes) {
        // Read the curve just before the planned time, since the last VU is due exactly as the curve ends.
        vu.body_bytes = std::llround(compiled_.body_bytes->level_at(to_seconds(vu.planned - Nanos(1))));
    }
    ++under_way_;
    recorder_.start(vu.planned, scenario_of(vu));
    if (const DataSource* used_up = sessions_.open(vu)) {
        interpreter_.end_with_rows(vu, *used_up);
    }
    resume(vu);
    is_in_turn_ = was_in_turn;
}

std::optional<std::size_t> VuDriver::scenario_of(const Vu& vu) const {
    return compiled_.scenarios > 1 ? std::optional(vu.flow) : std::nullopt;
}

void VuDriver::resume(Vu& vu) {
    // A request can fail as it is sent. Going on from within that call would recurse for each round of a
    // loop.
    vu.is_due = true;
    if (std::exchange(vu.is_running, true)) {
        return;
    }
    const bool goes_on = advance(vu);
    vu.is_running = false;
    if (!goes_on) {
        while (!vu.blocks.empty()) {
            interpreter_.close_block(vu);
        }
        while (!vu.sockets.empty()) {
            let_go_of_socket(vu);
        }
        vu.parent != nullptr ? end_strand(vu) : end_vu(vu);
    }
}

bool VuDriver::advance(Vu& vu) {
    for (int operations = 0; vu.is_due; ++operations) {
        if (vu.is_stopped && !vu.sockets.empty() && vu.holds_until > vu.ready) {
            // A pause that cannot end in time is skipped, but holding a connection is load.
            vu.pause = std::exchange(vu.holds_until, Nanos::min()) - vu.ready;
            vu.delay = {};
            sleep(vu);
            break;
        }
        if (vu.is_stopped || vu.is_fetching) {
            vu.is_due = false;
            if (vu.is_stopped || !fetch_next(vu)) {
                return false;
            }
            continue;
        }
        const Operation& operation = compiled_.operations[vu.next];
        if (std::holds_alternative<operation::End>(operation.what)) {
            if (vu.parent != nullptr || --vu.passes_left == 0) {
                return false;
            }
            vu.is_returning = true;
            vu.next = compiled_.flows[vu.flow].start;
            continue;
        }
        if (operation.takes_place_in_time && compiled_.grace &&
            vu.ready + vu.pause + vu.delay - *compiled_.grace > interpreter_.load_end && !vu.is_recording) {
            Interpreter::run_out_of_time(vu, interpreter_.load_end + *compiled_.grace);
        } else if ((operation.takes_place_in_time && vu.pause + vu.delay > Nanos()) ||
                   (operations >= operations_in_a_turn && !vu.is_recording)) {
            vu.has_yielded = !operation.takes_place_in_time || vu.pause + vu.delay == Nanos();
            sleep(vu);
        } else if (++vu.next; !interpreter_.carry_out(vu, operation)) {
            vu.is_due = false;
            vu.is_due = !carry_out(vu, operation) || vu.is_due;
        }
    }
    return true;
}

bool VuDriver::carry_out(Vu& vu, const Operation& operation) {
    const auto jump_if = [&](bool holds) {
        vu.next = holds ? operation.after : vu.next;
        return false;
    };
    return std::visit(
        Overloaded{
            [&](const operation::Send& send) { return begin_step(vu, send.step, operation.continues); },
            [&](const operation::Fetch&) { return fetch_resources(vu); },
            [&](const operation::Record& step) {
                record(vu, step.send);
                return false;
            },
            [&](const operation::TakeSocket& take) { return jump_if(take_kept_socket(vu, take)); },
            [&](const operation::JumpUnlessOpen& test) {
                return jump_if(vu.sockets.empty() || vu.sockets.back()->step != test.step);
            },
            [&](const operation::JumpIfReused&) { return jump_if(is_in_reused_socket(vu)); },
            [&](const operation::CloseSocket&) { return close_socket(vu, operation.continues); },
            [&](const operation::Fork& strands) {
                vu.next = operation.after;
                fork(vu, strands.places, false);
                return !strands.places.empty();
            },
            [](const auto&) { return false; }},
        operation.what);
}

void VuDriver::sleep(Vu& vu) {
    vu.is_due = false;
    vu.whole->may_be_withdrawn = false;
    if (!vu.has_yielded) {
        vu.pausing = std::exchange(vu.pause, {});
        vu.times.think += vu.pausing;
        vu.times.wait += vu.delay;
        vu.ready += vu.pausing + std::exchange(vu.delay, {});
        vu.spent = {};
    }
    const Nanos until = vu.has_yielded ? clock_.now() : vu.ready;
    wakings_.emplace(until, &vu);
}

void VuDriver::fork(Vu& vu, const std::vector<std::size_t>& places, bool are_fetching) {
    vu.join = {static_cast<int>(places.size()), vu.ready, vu.ready};
    for (const std::size_t place : places) {
        Vu& strand = take_spare(vu);
        strand.whole = vu.whole;
        strand.parent = &vu;
        strand.next = place;
        if (!are_fetching) {
            strand.choices = Random(vu.choices(), 0);
            strand.generating = Random(vu.generating(), 0);
        }
        strand.ready = vu.ready;
        strand.is_fetching = are_fetching;
        strand.step = vu.step;
        strand.body_bytes = vu.body_bytes;
        strand.response = vu.response;
        strand.ending = vu.ending;
        resume(strand);
    }
}

void VuDriver::end_strand(Vu& vu) {

    Vu& parent = *vu.parent;
    Vu::Join& join = parent.join;
    // The longest latency counts, even if another strand ends later because it paused.
    if (const Nanos latency = vu.ready - parent.ready - vu.times.think; latency >= join.latency) {
        join.latency = latency;
        join.times = vu.times;
    }
    if (!vu.is_fetching && vu.ready >= join.ready) {
        std::tie(parent.step, parent.response, parent.ending, parent.latency) =
            std::tie(vu.step, vu.response, vu.ending, vu.latency);
    }
    join.ready = std::max(join.ready, vu.ready);
    join.paused_until = std::max(join.paused_until, vu.ready + vu.pause);
    parent.holds_until = std::max(parent.holds_until, vu.holds_until);
    const bool was_fetching = vu.is_fetching;
    parent.is_stopped = parent.is_stopped || (vu.is_stopped && !was_fetching);
    release(vu);
    if (--join.open > 0) {
        return;
    }
    parent.times.connect += join.times.connect;
    parent.times.tls += join.times.tls;
    parent.times.wait += join.times.wait;
    parent.times.receive += join.times.receive;
    parent.times.think += join.ready - parent.ready - join.latency;
    parent.ready = join.ready;
    parent.pause = join.paused_until - join.ready;
    if (was_fetching) {
        parent.step_ended = join.ready;
        parent.latency += join.latency;
    }
    resume(parent);
}

void VuDriver::end_vu(Vu& vu) {

    const Flow& flow = compiled_.flows[vu.flow];
    if (flow.after_failure != Scenario::AfterFailure::NextPass && vu.is_stopped && vu.failure &&
        is_judged(*vu.failure)) {
        const bool ends_run = flow.after_failure == Scenario::AfterFailure::EndRun;
        interpreter_.dismiss(
            vu, ends_run,
            ends_run ? QObject::tr("A failure ended the run, as its scenario asks.")
                     : QObject::tr("Users left after a failure, so the load fell below the profile."));
    }
    VuEnd end{vu.user, vu.ready, !vu.failure, vu.pause, vu.checking, vu.leaves};
    if (vu.is_withdrawn) {
        recorder_.withdraw(vu.planned, vu.drop, scenario_of(vu));
        end.think = pause_after_drop;
    } else {
        recorder_.end(vu.planned, vu.ready, vu.failure, vu.times, scenario_of(vu));
        if (vu.is_stopped && vu.step < compiled_.steps.size()) {
            end.think = std::max(Nanos(), drawn(compiled_.steps[vu.step].pauses_left, vu.choices) - vu.spent);
        }
        if (!vu.has_tried && interpreter_.observer == nullptr) {
            end.think = std::max(end.think, clock_.now() - vu.ready + pause_after_idle_vu);
            compiled_.shared->had_idle_vu = compiled_.shared->had_idle_vu || !vu.failure;
        }
    }
    if (interpreter_.observer != nullptr) {
        interpreter_.observer->ended(vu);
    }
    // A user who has not got past the `once` steps starts over.
    sessions_.close(vu, vu.is_returning || !vu.is_stopped || vu.next >= flow.past_once.value_or(0));
    --under_way_;
    release(vu);
    owner_.vu_ended(end);
}

void VuDriver::release(Vu& vu) {
    while (!vu.own_connections.empty()) {
        closed(*vu.own_connections.back());
    }
    vu.response.clear();

    vu.followed.reset();
    spare_requests_.give(vu.filled);
    vu.fetched.clear();
    move_to(spare_, vu, spare_.begin());
}

void VuDriver::stop_all(Nanos now) {
    fail_steps_due_by(Nanos::max(), Cause::Stopped);
    while (!wakings_.empty()) {
        Vu& vu = *wakings_.top().second;
        wakings_.pop();
        vu.times.think -= std::clamp(vu.ready - now, Nanos(), vu.pausing);
        vu.ready = now;
        Interpreter::fail(vu, Cause::Stopped, false);
        resume(vu);
    }
    stop_closing_sockets();
}

bool VuDriver::wind_down() {
    if (is_idle()) {
        shut_kept_sockets(INT64_MIN, INT64_MAX);
    }
    return is_idle() && sockets_.empty();
}

} // namespace kneepoint
