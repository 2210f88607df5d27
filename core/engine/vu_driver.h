#pragma once

#include "core/engine/catch_up.h"
#include "core/engine/interpreter.h"
#include "core/engine/open_socket.h"
#include "core/net/connection_pool.h"

#include <queue>

namespace kneepoint {

/// The owner of a driver gets a turn at least this often.
constexpr Nanos longest_between_turns = std::chrono::milliseconds(25);

/// Takes one thread's VUs through their steps, and records their outcomes. `vu_loop.cpp` is the thread's
/// loop, `vu_driver.cpp` starts, forks and ends VUs, `vu_requests.cpp` sends their requests,
/// `vu_resources.cpp` fetches what their pages embed, and `vu_sockets.cpp` holds their WebSockets.
class VuDriver final : Connection::Listener {
public:
    /// These callbacks must not destroy the driver.
    class Owner {
    public:
        /// The owner may start another VU from inside this call.
        virtual void vu_ended(const VuEnd& vu) = 0;
        /// Starts what is due. Returns by when it needs its next turn, or nothing to end `run`.
        virtual std::optional<Nanos> take_turn(Nanos now) = 0;

    protected:
        ~Owner() = default;
    };

    VuDriver(const CompiledPlan& compiled, std::int64_t max_connections, const RunClock& clock,
             Recorder& recorder, Owner& owner);

    /// With an observer, each VU makes one pass.
    void observe(VuObserver& observer) { interpreter_.observer = &observer; }
    /// VUs that are under way at this time get the plan's grace to end.
    void set_load_end(Nanos time) { interpreter_.load_end = time; }
    void start(const VuStart& start);
    void user_left(std::int64_t user, std::size_t flow) {
        sessions_.user_left(user, flow);
        shut_kept_sockets(user, user);
    }
    /// Waits until `from`. Then reads responses, times steps out, ends pauses and gives the owner turns,
    /// until the owner has had enough.
    void run(Nanos from);
    /// Whether the caller is within a turn, or a `start`. A VU that is started from there could recurse
    /// without end.
    bool is_in_turn() const { return is_in_turn_; }
    /// The time. If the thread should have run long before, it records a stall.
    Nanos read_clock();
    /// For a request of the open model that is due: nothing if it may go now, or else when to ask again.
    std::optional<Nanos> hold_back(std::size_t step, Nanos due, Nanos now);
    /// Ends every VU as `stopped`.
    void stop_all(Nanos now);

    bool is_idle() const { return under_way_ == 0; }
    /// For an owner that starts no more VUs: whether all have ended, and their WebSockets are closed.
    bool wind_down();
    ConnectionPool& pool() { return pool_; }

private:
    friend OpenSocket;

    void poll(Nanos now);
    /// Extends every step's deadline by the time that the thread was stalled.
    void allow_for_stall(Nanos from, Nanos to);
    Nanos next_deadline() const;

    Vu& take_spare(const VuStart& start);
    static void move_to(std::list<Vu>& list, Vu& vu, std::list<Vu>::iterator before);
    /// Goes on with a strand that has stopped waiting.
    void resume(Vu& vu);
    /// Carries out operations until the strand must wait. Returns false once it has ended.
    bool advance(Vu& vu);
    /// Carries out an operation that is not the interpreter's. Returns whether the strand now waits.
    bool carry_out(Vu& vu, const Operation& operation);
    void sleep(Vu& vu);
    /// Starts a strand at each of these operations.
    void fork(Vu& vu, const std::vector<std::size_t>& places, bool are_fetching);
    void end_strand(Vu& vu);
    void end_vu(Vu& vu);
    std::optional<std::size_t> scenario_of(const Vu& vu) const;
    void release(Vu& vu);

    /// The request that the strand sent last, without its body if that is prebuilt.
    const MessageParts& parts_sent(const Vu& vu) const;
    /// Returns false if the request cannot be made.
    bool begin_step(Vu& vu, std::size_t index, bool continues);
    void await_response(Vu& vu);
    /// Sends a request that is not the step's own, such as that of a redirect.
    void follow(Vu& vu, MessageParts parts);
    void send_own(Vu& vu);
    void send(Vu& vu, bool fresh);
    bool resends(Vu& vu, const ExchangeResult& ending);
    void take_response(Vu& vu, const ExchangeResult& ending, Nanos received);
    void check_response(Vu& vu, const ExchangeResult& ending, Nanos received);
    /// Ends the exchange with its `outcome`, and resumes the strand.
    void end_exchange(Vu& vu, const ExchangeResult& ending, CheckOutcome outcome, Nanos ended);
    void record(Vu& vu, std::size_t send);
    /// Ends a step for whose request the generator has no connection.
    void give_up(Vu& vu, Drop reason);
    void abandon(Vu& vu, CheckOutcome outcome);
    void fail_steps_due_by(Nanos time, Cause cause);

    // Both return whether the strand now waits.
    bool fetch_resources(Vu& vu);
    bool fetch_next(Vu& vu);
    bool takes_resource(const Vu& vu, const QUrl& url) const;

    /// Takes the connection whose handshake the strand has just completed.
    void adopt_socket(Vu& vu);
    bool take_kept_socket(Vu& vu, const operation::TakeSocket& take);
    static bool is_in_reused_socket(const Vu& vu);
    /// Closes or keeps the strand's innermost socket. Returns whether the strand now waits.
    bool close_socket(Vu& vu, bool continues);
    /// Leaves it to close by itself.
    void let_go_of_socket(Vu& vu);
    /// Begins to close it or, if it has ended, forgets it.
    void shut(OpenSocket& socket);
    void shut_kept_sockets(std::int64_t first_user, std::int64_t last_user);
    void stop_closing_sockets();
    void exchange_message(Vu& vu);
    void send_message(OpenSocket& socket, std::size_t step, std::string_view message, bool is_binary);
    void end_sends(OpenSocket& socket);
    /// `Cause::Check` for a message that is not the awaited one, and another failure if that cannot be told.
    CheckOutcome match_of(std::size_t step, std::string_view message, const TemplateContext& context);
    CheckOutcome match_of(Vu& vu, std::string_view message);
    void message_came(OpenSocket& socket, std::string_view message);
    void end_message(OpenSocket& socket, Vu& vu, const CheckOutcome& match, std::string_view message,
                     Nanos now);
    /// Adds to `outcome` what came instead.
    void stop_awaiting(Vu& vu, CheckOutcome& outcome);
    void socket_ended(OpenSocket& socket, const CheckOutcome& loss);

    void connected(Nanos handshake) override { recorder_.connected(clock_.now(), handshake); }
    void secured(Nanos handshake) override { recorder_.secured(clock_.now(), handshake); }
    void set_room(Connection& connection, bool has_room) override {
        ConnectionPool::set_room(connection, has_room);
    }
    void closed(Connection& connection) override { pool_.retire(connection); }
    void exchange_ended(Exchange& exchange, const ExchangeResult& ending) override;

    const CompiledPlan& compiled_;
    const RunClock clock_;
    Recorder& recorder_;
    Owner& owner_;
    const StreamContext stream_context_{clock_, recorder_, [this](Exchange& exchange, const QString& reason) {
                                            abandon(static_cast<Vu&>(exchange), {Cause::Timeout, reason});
                                        }};
    /// Strands that await a response: for each timeout, a list that is sorted by deadline.
    std::vector<std::list<Vu>> active_;
    /// All other strands that are under way.
    std::list<Vu> waiting_;
    std::priority_queue<std::pair<Nanos, Vu*>, std::vector<std::pair<Nanos, Vu*>>, std::greater<>> wakings_;
    /// Ended VUs, kept so that starting one allocates nothing.
    std::list<Vu> spare_;
    std::int64_t under_way_ = 0;
    ConnectionPool pool_;
    SessionKeeper sessions_;
    Interpreter interpreter_;
    /// No timeout begins before this time, until which the generator was stalled.
    Nanos excused_until_{};
    /// When the thread last read the clock, or when it was to wake if that is later.
    Nanos awake_by_{};
    bool is_in_turn_ = false;
    /// Whether the reactor's last round ended a request.
    bool has_had_response_ = false;
    CatchUp catch_up_;
    /// Before this time, the first of `wakings_` is held back.
    Nanos wakings_held_until_{};
    /// By step, whether its checks were quick last time.
    std::vector<bool> has_quick_checks_;
    SpareRequests spare_requests_;
    std::list<OpenSocket> sockets_;
    /// To be destroyed outside their own calls.
    std::list<OpenSocket> ended_sockets_;
    /// By `OpenSocket::kept_for` and step.
    std::map<std::pair<std::int64_t, std::size_t>, KeptSockets> kept_sockets_;
    /// The message that an await is looking at.
    Response candidate_;
};

} // namespace kneepoint
