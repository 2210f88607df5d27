#include "core/engine/worker.h"

#include "core/engine/compiled_plan.h"
#include "core/engine/vu_driver.h"
#include "core/platform/system.h"

#include <numbers>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

/// A VU that could not start within this long is dropped, so that an overloaded generator still ends on time.
constexpr Nanos max_lateness = 500ms;
/// After Stop, VUs in flight have this long to end by themselves.
constexpr Nanos stop_grace = 400ms;
/// Where VUs are due more often than this, they start in batches: waking the thread, and the server's, costs
/// more than a request does.
constexpr Nanos longest_batched_gap = 100us;
/// The time between two batches adds half of itself to the latency. So it grows with the rate, as the core
/// gets scarce, and reaches this at 50,000 VU/s.
constexpr Nanos longest_tick = 1ms;
constexpr Nanos gap_of_longest_tick = 20us;
/// At such rates, connections are kept ready for a server that responds this much later than usual.
constexpr Nanos ready_for = 3ms;
constexpr Nanos::rep most_ready = 256;

// What one turn of the loop may spend on starting VUs before it reads responses again. Responses free
// connections, so a backlog is worked off over the existing connections and not by opening thousands.
constexpr int turn_budget = 64;
constexpr int cost_of_connecting = 16;
constexpr int cost_of_handshake = turn_budget;

/// Decides when each VU starts, and posts a batch of results after each slice.
class Worker final : VuDriver::Owner {
public:
    Worker(const CompiledPlan& compiled, const WorkerSetup& setup, RunLink& link, Reactor& reactor)
        : compiled_(compiled), share_(setup.share), streams_(setup.streams), load_end_(setup.duration),
          max_connections_(setup.max_connections), link_(link), clock_(reactor, link.start()),
          recorder_(setup.source), driver_(compiled, setup.max_connections, clock_, recorder_, *this) {}

    void run() { driver_.run(Nanos::zero()); }

private:
    std::optional<Nanos> take_turn(Nanos now) override {
        if (const auto change = link_.take_change(changes_seen_)) {
            streams_.front().arrivals->change(change->profile, change->from);
        }
        const Nanos stop_time = link_.stop_time();
        load_end_ = std::min({load_end_, stop_time, compiled_.shared->load_end()});
        driver_.set_load_end(load_end_);

        const bool out_of_grace = now - stop_grace >= stop_time;
        drop_due_by(out_of_grace
                        ? load_end_
                        : std::min(load_end_,
                                   now - std::min(max_lateness, std::ranges::min(compiled_.timeouts) / 2)));
        if (out_of_grace) {
            driver_.stop_all(now);
        }
        // Concurrent users who could not start before the end are not counted as dropped VUs.
        is_over_ = now >= load_end_;
        if (now >= next_batch_) {
            start_due_by(now);
        }

        const Nanos next_start = next_due() <= load_end_ ? next_due() : Nanos::max();
        if (next_start == Nanos::max() && driver_.is_idle() && (is_over_ || users_leave()) &&
            driver_.wind_down()) {
            load_end_ = std::min(load_end_, now);
            report(next_start, true);
            return std::nullopt;
        }
        if (now > next_report_) {
            report(next_start, false);
        }
        return std::min({std::max({next_start, next_batch_, held_until_}), next_report_ + Nanos(1),
                         is_over_ ? Nanos::max() : load_end_});
    }

    bool users_leave() const { return std::ranges::any_of(compiled_.flows, &Flow::loses_users); }

    /// When the next VU is due, and its stream's index. The index is `streams_.size()` for a returning user.
    std::pair<Nanos, std::size_t> next() const {
        std::pair first(returning_.empty() || is_over_ ? Nanos::max() : returning_.top().first,
                        streams_.size());
        for (std::size_t i = 0; i < streams_.size(); ++i) {
            if (const Arrivals& arrivals = *streams_[i].arrivals; !is_over_ || !arrivals.is_closed()) {
                first = std::min(first, {arrivals.next_due(), i});
            }
        }
        return first;
    }

    Nanos next_due() const { return next().first; }

    void drop_due_by(Nanos time) {
        for (const ArrivalStream& stream : streams_) {
            Arrivals& arrivals = *stream.arrivals;
            for (Nanos due = arrivals.next_due(); due <= time && !arrivals.is_closed();
                 due = arrivals.next_due()) {
                recorder_.drop(due, Drop::Late,
                               arrivals.skip_through(std::min(time, end_of_slice(slice_of(due)))));
            }
        }
    }

    void start_due_by(Nanos now) {
        held_until_ = {};
        for (int budget = turn_budget; budget > 0;) {
            const auto [due, stream] = next();
            if (due > std::min(now, load_end_)) {
                if (budget < turn_budget && mean_gap_ < longest_batched_gap) {
                    end_batch(now);
                }
                return;
            }
            if (stream < streams_.size() && !streams_[stream].arrivals->is_closed() &&
                !may_start(stream, due, now)) {
                return;
            }
            const std::int64_t open_before = driver_.pool().size();
            if (stream < streams_.size()) {
                admit(stream, due);
            } else {
                const std::int64_t user = returning_.top().second;
                returning_.pop();
                if (stays(user, due)) {
                    start(user, due, clock_.now());
                }
            }
            budget -= driver_.pool().size() <= open_before ? 1
                      : compiled_.endpoints.front().tls    ? cost_of_handshake
                                                           : cost_of_connecting;
        }
    }

    /// For a VU of the open model.
    bool may_start(std::size_t stream, Nanos due, Nanos now) {
        constexpr int smoothing = 64;
        const std::int64_t user = id_of(streams_[stream].arrivals->next_user(), stream);
        last_first_step_ = compiled_.flows[flow_of(user)].first_step;
        if (const auto held = driver_.hold_back(last_first_step_, due, now)) {
            held_until_ = *held;
            return false;
        }
        mean_gap_ += (std::min(due - std::exchange(last_due_, due), ready_for) - mean_gap_) / smoothing;
        return true;
    }

    void end_batch(Nanos now) {
        next_batch_ = now + longest_tick * gap_of_longest_tick.count() /
                                std::max(mean_gap_, gap_of_longest_tick).count();
        if (!compiled_.connection_per_vu && last_first_step_ < compiled_.steps.size()) {
            driver_.pool().grow_ahead(
                compiled_.steps[last_first_step_].endpoint,
                static_cast<int>(std::min(most_ready, ready_for / std::max(mean_gap_, Nanos(1)))));
        }
    }

    void admit(std::size_t stream, Nanos due) {
        Arrivals& arrivals = *streams_[stream].arrivals;
        const Nanos rise_time = arrivals.rise_time();
        const std::int64_t user = id_of(arrivals.take_next(), stream);
        count_users(arrivals.is_closed() ? 1 : 0);
        if (const Nanos wait = first_wait(user, due, rise_time); wait > Nanos::zero()) {
            returning_.emplace(due + wait, user);
        } else {
            start(user, due, clock_.now(), arrivals.is_closed() && needs_connection());
        }
    }

    /// Users who never pause each need a connection. One that is opened only when the pool runs dry reaches a
    /// server that is busy by then, and may wait seconds to be accepted.
    bool needs_connection() {
        return driver_.pool().size() < std::min(users_, max_connections_) &&
               std::ranges::all_of(compiled_.flows, [](const Flow& each) { return each.pauses_s == 0; });
    }

    /// Users who all arrive within one think time would send in waves for the whole run, so their first VUs
    /// are staggered over it. Users with a set number of VUs wait only if the profile leaves time to spare.
    Nanos first_wait(std::int64_t user, Nanos due, Nanos rise_time) const {
        if (rise_time == Nanos::max()) {
            return {};
        }
        const Flow& flow = compiled_.flows[flow_of(user)];
        // A user who waits holds no WebSocket, and holding one is load.
        constexpr double longest_without_socket_s = 5;
        const double think_s =
            flow.opens_sockets ? std::min(flow.pauses_s, longest_without_socket_s) : flow.pauses_s;
        const double left_s = to_seconds(load_end_ - due);
        if (flow.starts_together || flow.max_vus == 1 || (flow.max_vus.value_or(-1) + 1) * think_s > left_s ||
            to_seconds(rise_time) >= think_s) {
            return {};
        }
        // Multiples of the golden ratio fill a cycle evenly, for any number of users on any number of
        // threads.
        const double phase = std::fmod(static_cast<double>(in_run(place_of(user))) * std::numbers::phi, 1);
        return from_seconds(phase * std::min(think_s, left_s));
    }

    /// Converts a number within this worker's shard to the number in the whole run.
    std::int64_t in_run(std::int64_t own) const { return own * share_.stride + share_.offset; }

    std::size_t flow_of(std::int64_t user) const {
        if (const auto own = stream_of(user).flow) {
            return *own;
        }
        return compiled_.scenarios == 1 ? 0 : compiled_.flow_for(in_run(place_of(user)));
    }

    // A user's id is its number within its stream, times the stream count, plus the stream's index.
    std::int64_t id_of(std::int64_t place, std::size_t stream) const {
        return place * std::ssize(streams_) + static_cast<std::int64_t>(stream);
    }
    const ArrivalStream& stream_of(std::int64_t user) const {
        return streams_.size() == 1 ? streams_.front() : streams_[user % streams_.size()];
    }
    std::int64_t place_of(std::int64_t user) const {
        return streams_.size() == 1 ? user : user / std::ssize(streams_);
    }

    bool stays(std::int64_t user, Nanos time) {
        const bool wanted = stream_of(user).arrivals->stays(place_of(user), time);
        if (!wanted) {
            leave(user);
        }
        return wanted;
    }

    void leave(std::int64_t user) {
        count_users(-1);
        driver_.user_left(user, flow_of(user));
    }

    void start(std::int64_t user, Nanos due, Nanos now, bool opens_connection = false) {
        const bool closed = stream_of(user).arrivals->is_closed();
        // In the closed model, time spent waiting for the generator counts neither as latency nor towards the
        // timeout.
        const Nanos planned = closed ? now : due;
        recorder_.note_lateness(planned, now - due);
        const Share share = stream_of(user).share;
        driver_.start({user,
                       planned,
                       in_run(started_++),
                       flow_of(user),
                       closed,
                       {},
                       closed ? std::optional(place_of(user) * share.stride + share.offset) : std::nullopt,
                       opens_connection});
    }

    void vu_ended(const VuEnd& vu) override {
        const auto [user, now, ok, think, checking, leaves] = vu;
        const bool was_ended_early = compiled_.shared->load_end() != Nanos::max();
        load_end_ = std::min(load_end_, compiled_.shared->load_end());
        const bool is_past_end = now >= load_end_ || was_ended_early;
        const ArrivalStream& stream = stream_of(user);
        last_ended_at_ = std::max(last_ended_at_, now);
        if (is_past_end || !stream.arrivals->is_closed()) {
            return;
        }
        if (const auto& max_vus = compiled_.flows[flow_of(user)].max_vus;
            leaves || (max_vus && ++vus_done_[user] >= *max_vus)) {
            leave(user);
        } else if (think > Nanos::zero() || driver_.is_in_turn() || next_due() <= now) {
            // Queue the user, so that those who have waited longer go first and a failure inside `start` does
            // not recurse.
            returning_.emplace(now + think, user);

        } else if (stays(user, now)) {
            start(user, now, now);
        }
    }

    void count_users(int change) {
        if (change != 0) {
            add_user_time(clock_.now());
            users_ += change;
        }
    }

    void add_user_time(Nanos now) { user_time_ += users_ * (now - std::exchange(users_counted_at_, now)); }

    void report(Nanos next_start, bool last) {
        const Nanos now = driver_.read_clock();
        const ThreadTime used = thread_clock_.read();
        // The time spent shutting down must not add an empty second to the run.
        const Nanos until = last ? std::min(now, std::max(load_end_, last_ended_at_)) : now;
        add_user_time(now);
        recorder_.note_health(reported_at_, until,
                              {used.running - reported_use_.running,
                               used.running + used.waiting - reported_use_.running - reported_use_.waiting,
                               std::exchange(user_time_, {})},
                              driver_.pool().take_peak(), last);
        Batch batch = recorder_.take(now, next_start);
        batch.last = last;
        link_.post(std::move(batch));
        reported_at_ = now;
        reported_use_ = used;
        next_report_ = end_of_slice(slice_of(now));
    }

    const CompiledPlan& compiled_;
    Share share_;
    std::vector<ArrivalStream> streams_;
    Nanos load_end_;
    std::int64_t max_connections_;
    RunLink& link_;
    RunClock clock_;
    Recorder recorder_;
    VuDriver driver_;
    /// Users who are between two VUs, ordered by due time.
    std::priority_queue<std::pair<Nanos, std::int64_t>, std::vector<std::pair<Nanos, std::int64_t>>,
                        std::greater<>>
        returning_;

    bool is_over_ = false;
    std::int64_t started_ = 0;
    /// How many VUs each user has run. Kept only for streams with `max_vus`.
    std::unordered_map<std::int64_t, int> vus_done_;
    std::int64_t users_ = 0;
    Nanos user_time_{};
    Nanos users_counted_at_{};
    std::size_t changes_seen_ = 0;
    // Of the open model's VUs.
    Nanos mean_gap_ = ready_for;
    Nanos last_due_{};
    std::size_t last_first_step_ = 0;
    Nanos next_batch_{};
    /// The next VU waits for a connection to come free, at most until this time.
    Nanos held_until_{};

    Nanos next_report_ = slice_length;
    Nanos reported_at_{};
    Nanos last_ended_at_{};
    ThreadClock thread_clock_;
    ThreadTime reported_use_ = thread_clock_.read();
};

} // namespace

void run_worker(const CompiledPlan& compiled, const WorkerSetup& setup, RunLink& link, Reactor& reactor) {
    Worker(compiled, setup, link, reactor).run();
}

} // namespace kneepoint
