#include "tests/support/simulated_client.h"

#include <ranges>
#include <span>

namespace kneepoint::test {

SimulatedClient::SimulatedClient(const SimulatedServer& server, const Plan& plan, std::uint64_t seed)
    : server_(server), plan_(plan), requests_(requests_of(plan)), nodes_(load_requests(plan_)),
      scenarios_(steps_by_scenario(plan)), counts_steps_(counts_steps(plan)),
      load_end_(from_seconds(duration_s(plan))),
      timeout_s_(std::min(plan.timeout_s, server.proxy_timeout_s + server.network_s)),
      timeout_cause_(timeout_s_ < plan.timeout_s ? http_cause(504) : Cause::Timeout), random_(seed),
      service_(server, random_, std::bind_front(&SimulatedClient::take_response, this)),
      collector_(1, watches_for(plan)), shares_(weights_of(plan)), owed_(shares_.size()) {
    for (const LoadStream& load : load_streams(plan)) {
        const auto own_seed = static_cast<int>((seed + streams_.size()) & INT32_MAX);
        streams_.push_back({load.closed ? make_closed_arrivals(load.profile, {})
                                        : make_open_arrivals(load.profile, load.spacing, own_seed, {}),
                            load.scenario});
    }
    recorder_.connected({}, from_seconds(server.network_s - server.network_jitter_s));
}

Run SimulatedClient::run_until(Nanos time) {
    advance(time);
    return report(RunState::Running, time);
}

Run SimulatedClient::finish() {
    advance(Nanos::max());
    const bool may_end_early =
        std::ranges::any_of(std::views::iota(std::size_t{0}, scenarios_.size()),
                            [&](std::size_t i) { return vus_per_user(plan_, i).has_value(); });
    return report(RunState::Finished,
                  may_end_early && users_ == 0 ? last_end_ : std::max(load_end_, last_end_));
}

void SimulatedClient::advance(Nanos until) {
    for (;;) {
        const Stream* stream = next_stream();
        const Nanos arrival = stream ? stream->arrivals->next_due() : Nanos::max();
        const Nanos deadline = next_deadline();
        const Nanos next = std::min({arrival, deadline, events_.empty() ? Nanos::max() : events_.top().time});
        if (next == Nanos::max()) {
            return;
        }
        // A worker that is free as a request arrives takes it, however the two times were rounded.
        if (service_.handle_event_by(to_seconds(std::min(next, until)) + 1e-9)) {
            continue;
        }
        if (next > until) {
            return;
        }
        if (stream && next == arrival) {
            arrive(*stream);
        } else if (next == deadline) {
            settle(pending_.front().vu, INFINITY, {});
        } else {
            const Event event = events_.top();
            events_.pop();
            handle(event);
        }
    }
}

const SimulatedClient::Stream* SimulatedClient::next_stream() const {
    const Stream* first = nullptr;
    for (const Stream& stream : streams_) {
        if (!(users_are_done_ && stream.arrivals->is_closed()) &&
            (!first || stream.arrivals->next_due() < first->arrivals->next_due())) {
            first = &stream;
        }
    }
    return first;
}

Nanos SimulatedClient::next_deadline() {
    while (!pending_.empty() && vus_[pending_.front().vu].awaited != pending_.front().number) {
        pending_.pop_front();
    }
    return pending_.empty() ? Nanos::max() : vus_[pending_.front().vu].try_began + from_seconds(timeout_s_);
}

void SimulatedClient::schedule(Nanos time, Event::Kind kind, std::size_t vu) {
    events_.push({time, events_made_++, kind, vu});
}

void SimulatedClient::handle(const Event& event) {
    switch (event.kind) {
    case Event::Kind::StepEnds:
        end_step(event.vu, event.time);
        break;
    case Event::Kind::StepBegins:
        begin_step(event.vu, event.time);
        break;
    case Event::Kind::TryBegins:
        recorder_.retried(event.time);
        begin_try(event.vu, event.time);
        break;
    case Event::Kind::UserReturns:
        come_back(event.vu, event.time);
        break;
    }
}

void SimulatedClient::arrive(const Stream& stream) {
    const Nanos due = stream.arrivals->next_due();
    if (stream.arrivals->is_closed()) {
        if (due >= load_end_) {
            users_are_done_ = true;
            return;
        }
        count_users(due, 1);
    }
    if (spare_vus_.empty()) {
        spare_vus_.push_back(vus_.size());
        vus_.emplace_back();
    }
    const std::size_t index = spare_vus_.back();
    spare_vus_.pop_back();
    const std::int64_t user = stream.arrivals->take_next();
    vus_[index] = {&stream, user, stream.scenario ? *stream.scenario : scenario_for(user)};
    start_vu(index, due);
}

std::size_t SimulatedClient::scenario_for(std::int64_t user) {
    if (shares_.size() == 1) {
        return 0;
    }
    while (std::ssize(scenario_by_user_) <= user) {
        std::ranges::transform(owed_, shares_, owed_.begin(), std::plus());
        const auto furthest_behind = std::ranges::max_element(owed_);
        *furthest_behind -= 1;
        scenario_by_user_.push_back(furthest_behind - owed_.begin());
    }
    return scenario_by_user_[user];
}

void SimulatedClient::come_back(std::size_t index, Nanos now) {
    if (now >= load_end_) {
        users_are_done_ = true;
    } else if (vus_[index].stream->arrivals->stays(vus_[index].user, now)) {
        start_vu(index, now);
    } else {
        count_users(now, -1);
        spare_vus_.push_back(index);
    }
}

void SimulatedClient::start_vu(std::size_t index, Nanos due) {
    Vu& vu = vus_[index];
    vu.planned = due;
    if (vu.stream->arrivals->is_closed()) {
        // Users start one after another, so time moves on even where a response takes none.
        vu.planned = last_user_start_ = std::max(due, last_user_start_ + Nanos(1));
    }
    vu.loops_left = passes_of(plan_, vu.scenario);
    vu.times = {};
    vu.step = step_from(vu, scenarios_[vu.scenario].first).value();
    recorder_.start(vu.planned, recorded_scenario(vu));
    begin_step(index, vu.planned);
}

/// The first step from this one on that the VU sends. Nothing at the end of its last loop.
std::optional<std::size_t> SimulatedClient::step_from(Vu& vu, std::size_t step) const {
    const Steps& steps = scenarios_[vu.scenario];
    for (;; ++step) {
        if (step == steps.first + steps.count) {
            vu.is_returning = true;
            if (--vu.loops_left == 0) {
                return std::nullopt;
            }
            step = steps.first;
        }
        if (!vu.is_returning || !nodes_[step]->once) {
            return step;
        }
    }
}

void SimulatedClient::begin_step(std::size_t index, Nanos now) {
    Vu& vu = vus_[index];
    vu.step_began = now;
    vu.retries = 0;
    if (counts_steps_) {
        recorder_.begin_step(vu.step, now);
    }
    begin_try(index, now);
}

void SimulatedClient::begin_try(std::size_t index, Nanos now) {
    Vu& vu = vus_[index];
    vu.try_began = now;
    if (!take_connection(now)) {
        withdraw(index, now);
        return;
    }
    vu.awaited = ++requests_sent_;
    const double body_mb = growing_body(plan_) != nullptr
                               ? curve_of(plan_.load).level_at(to_seconds(vu.planned - Nanos(1))) / 1e6
                               : 0;
    const Job job{index, vu.awaited, vu.step, to_seconds(now), body_mb};
    service_.accept(job);
    if (vu.awaited != 0) {
        pending_.push_back(job);
    }
}

bool SimulatedClient::take_connection(Nanos now) {
    if (plan_.max_connections && in_flight_ == connections_) {
        if (connections_ == *plan_.max_connections) {
            return false;
        }
        note_health(now);
        ++connections_;
    }
    ++in_flight_;
    return true;
}

void SimulatedClient::withdraw(std::size_t index, Nanos now) {
    constexpr Nanos retry_pause = std::chrono::milliseconds(100);
    const Vu& vu = vus_[index];
    recorder_.withdraw(vu.planned, Drop::ConnectionCap, recorded_scenario(vu));
    if (counts_steps_) {
        recorder_.withdraw_step(vu.step, now);
    }
    if (vu.stream->arrivals->is_closed()) {
        schedule(now + retry_pause, Event::Kind::UserReturns, index);
    } else {
        spare_vus_.push_back(index);
    }
}

void SimulatedClient::take_response(const Job& job, double at_s, std::optional<Cause> failure) {
    const double jitter_s = server_.network_jitter_s * (2 * std::uniform_real_distribution()(random_) - 1);
    if (vus_[job.vu].awaited == job.number) {
        settle(job.vu, at_s - job.sent_s + server_.network_s + jitter_s, failure);
    }
}

/// Decides how the step ends and what follows. Nothing is recorded until then, so a live run sees no future.
void SimulatedClient::settle(std::size_t index, double latency_s, std::optional<Cause> failure) {
    Vu& vu = vus_[index];
    vu.awaited = 0;
    vu.failure = latency_s > timeout_s_ ? timeout_cause_ : failure;
    vu.next_step = vu.failure ? std::nullopt : step_from(vu, vu.step + 1);
    vu.think = {};
    if (vu.next_step) {
        vu.think = draw_think(vu.step);
    } else if (vu.stream->arrivals->is_closed() && !users_are_done_) {
        // A user who meets a failure still takes the pauses of the steps that are left.
        const Steps& steps = scenarios_[vu.scenario];
        for (std::size_t step = vu.step; step < steps.first + steps.count; ++step) {
            vu.think += step == vu.step || !nodes_[step]->once ? draw_think(step) : Nanos();
        }
    }
    schedule(vu.try_began + from_seconds(std::min(latency_s, timeout_s_)), Event::Kind::StepEnds, index);
}

Nanos SimulatedClient::draw_think(std::size_t step) {
    const Think& think = requests_[step].think;
    return from_seconds(std::lerp(think.min_s, think.max_s, std::uniform_real_distribution()(random_)));
}

void SimulatedClient::end_step(std::size_t index, Nanos now) {
    Vu& vu = vus_[index];
    --in_flight_;
    if (const RetryPolicy& retry = requests_[vu.step].retry; vu.failure && vu.retries++ < retry.times) {
        schedule(now + from_seconds(retry.backoff_s), Event::Kind::TryBegins, index);
        return;
    }
    vu.times.wait += now - vu.step_began;
    const Cause status = vu.failure.value_or(http_cause(200));
    recorder_.note_traffic(vu.step, now, is_http(status) ? static_cast<int>(status) : 0, {});
    if (counts_steps_) {
        recorder_.end_step(vu.step, now, vu.failure, now - vu.step_began);
    }
    if (!vu.next_step) {
        end_vu(index, now);
        return;
    }
    vu.step = *vu.next_step;
    vu.times.think += vu.think;
    schedule(now + vu.think, Event::Kind::StepBegins, index);
}

void SimulatedClient::end_vu(std::size_t index, Nanos now) {
    Vu& vu = vus_[index];
    recorder_.end(vu.planned, now, vu.failure, vu.times, recorded_scenario(vu));
    last_end_ = std::max(last_end_, now);
    if (!vu.stream->arrivals->is_closed()) {
        spare_vus_.push_back(index);
        return;
    }
    if (++vu.vus_done == vus_per_user(plan_, vu.scenario)) {
        count_users(now, -1);
        return;
    }
    // A user who has not got past its `once` steps starts over.
    const Steps& steps = scenarios_[vu.scenario];
    const auto left = std::span(nodes_).first(steps.first + steps.count).subspan(vu.step);
    vu.is_returning = vu.is_returning || std::ranges::none_of(left, &Node::once);
    schedule(now + vu.think, Event::Kind::UserReturns, index);
}

std::optional<std::size_t> SimulatedClient::recorded_scenario(const Vu& vu) const {
    return scenarios_.size() > 1 ? std::optional(vu.scenario) : std::nullopt;
}

void SimulatedClient::note_health(Nanos now) {
    if (users_ > 0 || connections_ > 0) {
        recorder_.note_health(noted_until_, now, {.users = users_ * (now - noted_until_)}, connections_,
                              false);
    }
    noted_until_ = std::max(noted_until_, now);
}

void SimulatedClient::count_users(Nanos now, int change) {
    note_health(now);
    users_ += change;
}

Run SimulatedClient::report(RunState state, Nanos now) {
    note_health(now);
    Batch batch = recorder_.take(now, Nanos::max());
    batch.last = state == RunState::Finished;
    collector_.add(batch);
    const double length_s = now < load_end_ ? to_seconds(now) : duration_s(plan_);
    RunInfo info{"Simulated", {}, state, length_s, std::max(length_s, to_seconds(now))};
    info.resources.max_connections = plan_.max_connections.value_or(0);
    return make_run(info, plan_, collector_.series(), collector_.totals(), {}, collector_.watched());
}

} // namespace kneepoint::test
