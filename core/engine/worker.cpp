#include "core/engine/worker.h"

#include "core/engine/connection_pool.h"
#include "core/engine/script.h"
#include "core/platform/precise_timer.h"
#include "core/platform/system.h"

#include <QEventLoop>

#include <list>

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

/// One pass through the script's steps.
struct Vu : Exchange {
    Nanos planned{};
    std::size_t step_index = 0;
    /// The planned time for the first step, so that our own delay counts; then the end of the step before.
    Nanos step_began{};
    Nanos latency_from_send{};
    std::list<Vu>::iterator place;
};

class Worker final : Connection::Listener {
public:
    Worker(const Script& script, Arrivals& arrivals, const WorkerSetup& setup, RunLink& link)
        : script_(script), arrivals_(arrivals), duration_(setup.duration), link_(link), ledger_(setup.source),
          pool_(script.endpoints, setup.max_connections, *this) {}

    void run() {
        timer_.fire_at(link_.on_clock(Nanos::zero()));
        loop_.exec();
    }

private:
    void turn() {
        const Nanos now = link_.now();
        const Nanos stop_time = link_.stop_time();
        const Nanos load_end = std::min(duration_, stop_time);
        fail_steps_begun_by(now - script_.timeout, Cause::Timeout);
        pool_.sweep();
        if (now - stop_grace >= stop_time) {
            drop_due_by(load_end);
            fail_steps_begun_by(Nanos::max(), Cause::Stopped);
        }
        drop_due_by(std::min(load_end, now - std::min(most_lateness, script_.timeout / 2)));
        start_due_by(std::min(load_end, now));

        const Nanos next_due = arrivals_.next_due() <= load_end ? arrivals_.next_due() : Nanos::max();
        if (now >= load_end && next_due == Nanos::max() && active_.empty()) {
            report(true);
            loop_.quit();
            return;
        }
        if (now > next_report_) {
            report(false);
        }
        const Nanos next_timeout =
            active_.empty() ? Nanos::max() : active_.front().step_began + script_.timeout;
        timer_.fire_at(
            link_.on_clock(std::min({next_due, next_timeout, next_report_, now + worker_heartbeat})));
    }

    void drop_due_by(Nanos time) {
        for (Nanos due = arrivals_.next_due(); due <= time; due = arrivals_.next_due()) {
            ledger_.drop(due, Drop::Late,
                         arrivals_.skip_through(std::min(time, end_of_slice(slice_of(due)))));
        }
    }

    void start_due_by(Nanos time) {
        const std::size_t endpoint = script_.steps.front().endpoint;
        const int opening_cost = script_.endpoints[endpoint].tls ? cost_of_handshake : cost_of_connecting;
        for (int budget = turn_budget; budget > 0 && arrivals_.next_due() <= time;) {
            budget -= pool_.has_idle(endpoint) || pool_.is_full() ? 1 : opening_cost;
            const Nanos planned = arrivals_.next_due();
            arrivals_.take_next();
            start_vu(planned);
        }
    }

    void fail_steps_begun_by(Nanos time, Cause cause) {
        while (!active_.empty() && active_.front().step_began <= time) {
            Vu& vu = active_.front();
            vu.connection->cancel(vu);
            end_step(vu, cause);
        }
    }

    void start_vu(Nanos planned) {
        if (spare_.empty()) {
            const auto added = spare_.emplace(spare_.end());
            added->place = added;
        }
        Vu& vu = spare_.front();
        active_.splice(active_.end(), spare_, vu.place);
        vu.planned = planned;
        vu.latency_from_send = {};
        if (script_.body_bytes) {
            // Just before its time, since the last VU is due as the curve ends.
            vu.body_bytes = std::llround(script_.body_bytes->level_at(to_seconds(planned - Nanos(1))));
        }
        ledger_.start(planned, link_.now());
        begin_step(vu, 0, planned);
    }

    void begin_step(Vu& vu, std::size_t index, Nanos began) {
        vu.step_index = index;
        vu.step = &script_.steps[index];
        vu.step_began = began;
        // Steps begin almost in order, so the place is found at once from the back.
        auto place = active_.end();
        while (place != active_.begin() &&
               (std::prev(place) == vu.place || std::prev(place)->step_began > began)) {
            --place;
        }
        active_.splice(place, active_, vu.place);
        send(vu, pool_.acquire(vu.step->endpoint));
    }

    void send(Vu& vu, Connection* connection) {
        if (connection != nullptr) {
            connection->send(vu);
        } else {
            withdraw(vu, Drop::ConnectionCap);
        }
    }

    void exchange_ended(Exchange& exchange, const Ending& ending) override {
        auto& vu = static_cast<Vu&>(exchange);
        if (ending.drop) {
            withdraw(vu, *ending.drop);
        } else if (ending.connection_was_stale && vu.step->is_idempotent) {
            // A new connection cannot be stale, so this happens once at most.
            ledger_.resent(link_.now());
            send(vu, pool_.open(vu.step->endpoint));
        } else if (ending.status >= 400) {
            end_step(vu, http_cause(ending.status));
        } else {
            end_step(vu, ending.failure);
        }
    }

    void end_step(Vu& vu, std::optional<Cause> failure) {
        const Nanos now = link_.now();
        if (!failure) {
            vu.latency_from_send += link_.on_clock(now) - vu.written_at;
        }
        if (script_.steps.size() > 1) {
            ledger_.end_step(vu.step_index, now, failure, now - vu.step_began);
        }
        if (!failure && vu.step_index + 1 < script_.steps.size()) {
            begin_step(vu, vu.step_index + 1, now);
            return;
        }
        ledger_.end(vu.planned, now, failure, vu.latency_from_send);
        release(vu, now);
    }

    void withdraw(Vu& vu, Drop reason) {
        ledger_.withdraw(vu.planned, reason);
        release(vu, link_.now());
    }

    void release(Vu& vu, Nanos now) {
        spare_.splice(spare_.begin(), active_, vu.place);
        arrivals_.vu_ended(now);
        if (active_.empty() && now >= duration_) {
            // The run ends with its last answer, which sets the length of its last second.
            timer_.fire_at(link_.on_clock(now));
        }
    }

    void connected(Nanos handshake) override { ledger_.connected(link_.now(), handshake); }
    void has_room(Connection& connection) override { pool_.make_idle(connection); }
    void closed(Connection& connection) override { pool_.retire(connection); }

    void report(bool last) {
        const Nanos now = link_.now();
        const Nanos cpu = thread_cpu_time();
        Batch batch = ledger_.take(now, arrivals_.next_due());
        batch.last = last;
        batch.status = {pool_.size(), to_seconds(cpu - reported_cpu_) /
                                          to_seconds(std::max(slice_length, now - reported_at_))};
        link_.post(std::move(batch));
        reported_at_ = now;
        reported_cpu_ = cpu;
        next_report_ = end_of_slice(slice_of(now));
    }

    const Script& script_;
    Arrivals& arrivals_;
    Nanos duration_;
    RunLink& link_;
    Ledger ledger_;
    /// In the order in which their steps began, which is the order in which they time out.
    std::list<Vu> active_;
    /// Ended VUs, kept so that starting one allocates nothing.
    std::list<Vu> spare_;
    QEventLoop loop_;
    ConnectionPool pool_;
    PreciseTimer timer_{[this] { turn(); }};
    Nanos next_report_ = slice_length;
    Nanos reported_at_{};
    Nanos reported_cpu_ = thread_cpu_time();
};

} // namespace

void run_worker(const Script& script, Arrivals& arrivals, const WorkerSetup& setup, RunLink& link) {
    Worker(script, arrivals, setup, link).run();
}

} // namespace kneepoint
