#pragma once

#include "core/engine/check_streak.h"
#include "core/engine/compiled_plan.h"
#include "core/engine/run_link.h"
#include "core/engine/vu.h"
#include "core/net/connection_pool.h"

#include <queue>

namespace kneepoint {

/// Takes one thread's VUs through their steps, and records their outcomes.
class VuDriver final : Connection::Listener {
public:
    /// These callbacks must not destroy the driver.
    class Owner {
    public:
        /// The owner may start another VU from inside this call.
        virtual void vu_ended(const VuEnd& vu) = 0;
        /// Asks the owner to call `poll` no later than `time`.
        virtual void wake_by(Nanos time) = 0;

    protected:
        ~Owner() = default;
    };

    /// Sees every exchange in full, including redirects. `is_final` marks the one that ends its step.
    using Observer = std::function<void(const Vu& vu, const ExchangeResult& ending,
                                        const CheckOutcome& outcome, bool is_final)>;

    VuDriver(const CompiledPlan& compiled, std::int64_t max_connections, const RunLink& link,
             Recorder& recorder, Owner& owner);

    /// With an observer, VUs skip their think times.
    void observe(Observer observer) { observer_ = std::move(observer); }
    void start(const VuStart& start);
    /// Frees the data row of a concurrent user who has left, unless it would come back to its session.
    void user_left(std::int64_t user, std::size_t flow);
    /// Times steps out, ends think times and frees closed connections. Must not be called from an `Owner`
    /// callback. Only deadlines up to `read_until` count: a later step's response may be waiting, unread.
    void poll(Nanos now, Nanos read_until = Nanos::max());
    /// Extends every step's deadline by the time that the thread was stalled.
    void allow_for_stall(Nanos from, Nanos to);
    Nanos next_deadline() const;
    /// Ends every VU as `stopped`.
    void stop_all(Nanos now);

    bool is_idle() const { return active_.empty() && thinking_.empty(); }
    ConnectionPool& pool() { return pool_; }

private:
    void open_session(Vu& vu);
    std::size_t row_for(const Vu& vu);
    /// Returns false if the VU has no steps left.
    bool move_to_next_step(Vu& vu, std::size_t from) const;
    void begin_step(Vu& vu, std::list<Vu>& from, Nanos began);
    void send_own(Vu& vu, MessageParts parts);
    void send(Vu& vu, bool fresh);
    bool retries(Vu& vu, const ExchangeResult& ending);
    void take_response(Vu& vu, const ExchangeResult& ending, Nanos received);
    void check_response(Vu& vu, const ExchangeResult& ending, Nanos received);
    /// The step's latency runs until `ended`. The time in its checks, `checking`, is the generator's own.
    void end_step(Vu& vu, const ExchangeResult& ending, const CheckOutcome& outcome, Nanos ended,
                  Nanos checking = {});
    void end_vu(Vu& vu, Nanos ended, Nanos checking, std::optional<Cause> failure, std::size_t last_step);
    std::optional<std::size_t> scenario_of(const Vu& vu) const;
    void keep_example(const Vu& vu, Cause cause, const QString& reason);
    /// Ends a VU for whose request the generator has no connection.
    void give_up(Vu& vu, Drop reason);
    void release(Vu& vu, std::list<Vu>& from);
    void fail_steps_due_by(Nanos time, Cause cause);
    Nanos think_after(std::size_t step);
    TemplateContext context_for(const Vu& vu) { return {vu.session.values, vu.number + 1, random_}; }

    void connected(Nanos handshake) override { recorder_.connected(link_.now(), handshake); }
    void secured(Nanos handshake) override { recorder_.secured(link_.now(), handshake); }
    void set_room(Connection& connection, bool has_room) override {
        ConnectionPool::set_room(connection, has_room);
    }
    void closed(Connection& connection) override;
    void exchange_ended(Exchange& exchange, const ExchangeResult& ending) override;

    const CompiledPlan& compiled_;
    const RunLink& link_;
    Recorder& recorder_;
    Owner& owner_;
    Observer observer_;
    /// VUs that await a response, sorted by deadline.
    std::list<Vu> active_;
    std::list<Vu> thinking_;
    std::priority_queue<std::pair<Nanos, Vu*>, std::vector<std::pair<Nanos, Vu*>>, std::greater<>> wakings_;
    /// Ended VUs, kept so that starting one allocates nothing.
    std::list<Vu> spare_;
    ConnectionPool pool_;
    CheckStreak checks_;
    Nanos stalled_until_{};
    std::mt19937_64 random_;
    Logins::Sessions logins_;
    int logins_version_ = 0;
    /// The sessions of users who are between two VUs, if their flow has `once` steps.
    std::unordered_map<std::int64_t, Session> kept_sessions_;
    /// By concurrent user.
    std::unordered_map<std::int64_t, DataRows::Lease> leases_;
    /// For each step, the causes of failure that already have enough examples.
    std::vector<std::bitset<1000>> known_failures_;
    std::map<std::pair<std::size_t, Cause>, int> example_counts_;
};

} // namespace kneepoint
