#include "core/engine/worker.h"

#include "core/engine/script.h"
#include "core/engine/vu_driver.h"
#include "core/platform/precise_timer.h"
#include "core/platform/system.h"

#include <QEventLoop>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

/// A VU that could not start within this long is dropped, so that an overloaded generator still ends on time.
constexpr Nanos most_lateness = 500ms;
/// After Stop, VUs under way have this long to end by themselves.
constexpr Nanos stop_grace = 400ms;

// What one turn of the loop may spend on starting VUs before it reads answers again. Answers free
// connections, so a backlog is worked off over the connections that exist and not by opening thousands.
constexpr int turn_budget = 64;
constexpr int cost_of_connecting = 16;
constexpr int cost_of_handshake = turn_budget;

/// Decides when each VU starts, and reports.
class Worker final : VuDriver::Owner {
public:
    Worker(const Script& script, Arrivals& arrivals, const WorkerSetup& setup, RunLink& link)
        : script_(script), arrivals_(arrivals), load_end_(setup.duration), link_(link), ledger_(setup.source),
          driver_(script, setup.max_connections, link, ledger_, *this) {}

    void run() {
        wake_by(Nanos::zero());
        loop_.exec();
    }

private:
    void turn() {
        // Until the turn's end, nothing need ask for the timer.
        timer_due_ = Nanos::min();
        if (const auto change = link_.take_change(changes_seen_)) {
            arrivals_.change(change->profile, change->from);
        }
        const Nanos now = link_.now();
        const Nanos stop_time = link_.stop_time();
        load_end_ = std::min(load_end_, stop_time);
        starting_ = true;
        driver_.attend(now);
        const bool out_of_grace = now - stop_grace >= stop_time;
        drop_due_by(out_of_grace ? load_end_
                                 : std::min(load_end_, now - std::min(most_lateness, script_.timeout / 2)));
        if (out_of_grace) {
            driver_.stop_all(now);
        }
        // Users who could not start before the end have no VU to account for.
        const bool is_over = arrivals_.is_closed() && now >= load_end_;
        if (!is_over) {
            start_due_by(std::min(load_end_, now));
        }
        starting_ = false;

        const Nanos next_start = !is_over && next_due() <= load_end_ ? next_due() : Nanos::max();
        if (now >= load_end_ && next_start == Nanos::max() && driver_.is_idle()) {
            report(next_start, true);
            loop_.quit();
            return;
        }
        if (now > next_report_) {
            report(next_start, false);
        }
        timer_due_ = Nanos::max();
        wake_by(std::min({next_start, driver_.next_attention(), next_report_, now + worker_heartbeat}));
    }

    Nanos next_due() const {
        return std::min(arrivals_.next_due(), returning_.empty() ? Nanos::max() : returning_.top().first);
    }

    void drop_due_by(Nanos time) {
        for (Nanos due = arrivals_.next_due(); due <= time && !arrivals_.is_closed();
             due = arrivals_.next_due()) {
            ledger_.drop(due, Drop::Late,
                         arrivals_.skip_through(std::min(time, end_of_slice(slice_of(due)))));
        }
    }

    void start_due_by(Nanos time) {
        const int opening_cost =
            script_.endpoints[script_.steps.front().endpoint].tls ? cost_of_handshake : cost_of_connecting;
        for (int budget = turn_budget; budget > 0 && next_due() <= time;) {
            budget -= driver_.would_connect() ? opening_cost : 1;
            const Nanos planned = next_due();
            if (planned == arrivals_.next_due()) {
                start(arrivals_.take_next(), planned);
                continue;
            }
            const std::int64_t user = returning_.top().second;
            returning_.pop();
            if (arrivals_.stays(user, planned)) {
                start(user, planned);
            }
        }
    }

    void start(std::int64_t user, Nanos due) {
        const Nanos now = link_.now();
        // A user's wait for this machine is no part of the server's latency, and must not time out.
        const Nanos planned = arrivals_.is_closed() ? now : due;
        ledger_.note_lateness(planned, now - due);
        driver_.start(user, planned);
    }

    void vu_ended(const VuEnd& vu) override {
        const auto [user, now, ok, think] = vu;
        last_ended_at_ = now;
        if (now >= load_end_ && driver_.is_idle()) {
            // The run ends with its last answer, which sets the length of its last second.
            wake_by(now);
        }
        if (now >= load_end_ || !arrivals_.is_closed()) {
            return;
        }
        if (think > Nanos::zero() || starting_ || next_due() <= now) {
            // Those who have waited longer go first, and a failure from inside `start` does not recurse.
            returning_.emplace(now + think, user);
            wake_by(now + think);
        } else if (arrivals_.stays(user, now)) {
            starting_ = true;
            ledger_.note_lateness(now, {});
            driver_.start(user, now);
            starting_ = false;
        }
    }

    void wake_by(Nanos time) override {
        if (time < timer_due_) {
            timer_due_ = time;
            timer_.fire_at(link_.on_clock(time));
        }
    }

    void report(Nanos next_start, bool last) {
        const Nanos now = link_.now();
        const ThreadTime used = thread_clock_.read();
        // The moment that it takes to finish must not add an empty second to the run.
        const Nanos until = last ? std::min(now, std::max(load_end_, last_ended_at_)) : now;
        ledger_.note_health(reported_at_, until,
                            {used.running - reported_use_.running,
                             used.running + used.waiting - reported_use_.running - reported_use_.waiting},
                            driver_.pool().take_peak(), last);
        Batch batch = ledger_.take(now, next_start);
        batch.last = last;
        link_.post(std::move(batch));
        reported_at_ = now;
        reported_use_ = used;
        next_report_ = end_of_slice(slice_of(now));
    }

    const Script& script_;
    Arrivals& arrivals_;
    Nanos load_end_;
    RunLink& link_;
    Ledger ledger_;
    QEventLoop loop_;
    VuDriver driver_;
    /// Users between two VUs, by when they are due.
    std::priority_queue<std::pair<Nanos, std::int64_t>, std::vector<std::pair<Nanos, std::int64_t>>,
                        std::greater<>>
        returning_;
    bool starting_ = false;
    std::size_t changes_seen_ = 0;
    PreciseTimer timer_{[this] { turn(); }};
    Nanos timer_due_ = Nanos::max();
    Nanos next_report_ = slice_length;
    Nanos reported_at_{};
    Nanos last_ended_at_{};
    ThreadClock thread_clock_;
    ThreadTime reported_use_ = thread_clock_.read();
};

} // namespace

void run_worker(const Script& script, Arrivals& arrivals, const WorkerSetup& setup, RunLink& link) {
    Worker(script, arrivals, setup, link).run();
}

} // namespace kneepoint
