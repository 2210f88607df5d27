#pragma once

#include "core/engine/connection_pool.h"
#include "core/engine/run_link.h"

#include <queue>

#include <list>
#include <random>

namespace kneepoint {

struct Script;

struct VuEnd {
    std::int64_t user = 0;
    Nanos time{};
    bool ok = false;
    /// The pause before this user's next VU.
    Nanos think{};
};

/// Takes one thread's VUs through their steps, and books what becomes of them.
class VuDriver final : Connection::Listener {
public:
    /// Neither call may destroy the driver.
    class Owner {
    public:
        /// It may start another VU.
        virtual void vu_ended(const VuEnd& vu) = 0;
        /// `attend` has work to do by then.
        virtual void wake_by(Nanos time) = 0;

    protected:
        ~Owner() = default;
    };

    VuDriver(const Script& script, std::int64_t max_connections, const RunLink& link, Ledger& ledger,
             Owner& owner);

    void start(std::int64_t user, Nanos planned);
    /// Times steps out, ends think times and frees closed connections. Not from within a call to the owner.
    void attend(Nanos now);
    Nanos next_attention() const;
    /// Ends every VU as `stopped`.
    void stop_all(Nanos now);

    bool is_idle() const { return active_.empty() && thinking_.empty(); }
    bool would_connect() const;
    ConnectionPool& pool() { return pool_; }

private:
    /// One pass through the script's steps.
    struct Vu : Exchange {
        std::int64_t user = 0;
        Nanos planned{};
        std::size_t step = 0;
        /// The planned time for the first step, so that our own delay counts; then the end of the think time
        /// before.
        Nanos step_began{};
        int retries = 0;
        VuTimes times;
        Connection::Shelf own_connections;
        std::list<Vu>::iterator place;
    };

    void begin_step(Vu& vu, std::list<Vu>& from, Nanos began);
    void send(Vu& vu, bool fresh);
    bool retries(Vu& vu, const Ending& ending);
    void end_step(Vu& vu, std::optional<Cause> failure);
    void withdraw(Vu& vu, Drop reason);
    void release(Vu& vu, std::list<Vu>& from);
    void fail_steps_begun_by(Nanos time, Cause cause);
    Nanos think_after(std::size_t step);

    void connected(Nanos handshake) override { ledger_.connected(link_.now(), handshake); }
    void secured(Nanos handshake) override { ledger_.secured(link_.now(), handshake); }
    void set_room(Connection& connection, bool has_room) override {
        ConnectionPool::set_room(connection, has_room);
    }
    void closed(Connection& connection) override;
    void exchange_ended(Exchange& exchange, const Ending& ending) override;

    const Script& script_;
    const RunLink& link_;
    Ledger& ledger_;
    Owner& owner_;
    /// In the order in which their steps began, which is the order in which they time out.
    std::list<Vu> active_;
    std::list<Vu> thinking_;
    std::priority_queue<std::pair<Nanos, Vu*>, std::vector<std::pair<Nanos, Vu*>>, std::greater<>> wakings_;
    /// Ended VUs, kept so that starting one allocates nothing.
    std::list<Vu> spare_;
    ConnectionPool pool_;
    std::mt19937_64 random_;
};

} // namespace kneepoint
