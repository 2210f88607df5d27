#include "core/experiments/benchmark/measure.h"

#include "core/engine/login.h"
#include "core/plan/plan_load.h"
#include "core/plan/tree.h"
#include "core/plan/tree_edits.h"
#include "core/platform/system.h"

namespace kneepoint {
namespace {

/// One variant's users and their connections.
class Sender final : VuDriver::Owner {
public:
    Sender(const CompiledPlan& compiled, const BenchOptions& options, const StopFlag& stop, Reactor& reactor)
        : compiled_(compiled), options_(options), stop_(stop), clock_(reactor, reactor.now()),
          driver_(compiled, std::int64_t{options.users} * std::ssize(compiled.steps) * 16, clock_, recorder_,
                  *this) {}

    void measure(Iteration& iteration) {
        iteration_ = &iteration;
        const ThreadTime before = thread_clock_.read();
        began_ = clock_.now();
        end_ = iteration.mode == BenchMode::SingleShot ? began_ : began_ + from_seconds(options_.seconds);
        users_.assign(options_.users, {});
        for (int user = 0; user < options_.users; ++user) {
            waiting_.push_back(user);
        }
        working_ = options_.users;
        driver_.run(began_);

        const ThreadTime after = thread_clock_.read();
        iteration.busy = to_seconds(after.running + after.waiting - before.running - before.waiting) /
                         to_seconds(clock_.now() - began_);
        for (const auto& [slice, interval] : recorder_.take(clock_.now(), clock_.now()).additions) {
            iteration.ok_vus += interval.completed_here.ok();
            iteration.failures += interval.completed_here.failures;
            iteration.dropped += interval.dropped.total();
        }
    }

private:
    struct User {
        std::optional<Nanos> began;
        Nanos operation_began{};
        int vus_done = 0;
        bool all_ok = true;
        std::int64_t operations = 0;
    };

    std::optional<Nanos> take_turn(Nanos now) override {
        if (stop_) {
            driver_.stop_all(now);
        }
        for (std::size_t left = std::min<std::size_t>(waiting_.size(), 8); left > 0 && !stop_; --left) {
            const std::int64_t user = waiting_.front();
            waiting_.pop_front();
            start(user, clock_.now());
        }
        return working_ == 0 || stop_ ? std::nullopt : std::optional(waiting_.empty() ? Nanos::max() : now);
    }

    void start(std::int64_t number, Nanos now) {
        User& user = users_[number];
        user.began = user.began.value_or(now);
        if (user.vus_done == 0) {
            user.operation_began = now;
            user.all_ok = true;
        }
        const std::size_t flow = compiled_.flow_for(started_);
        driver_.start({number * std::ssize(compiled_.flows) + static_cast<std::int64_t>(flow),
                       now,
                       started_++,
                       flow,
                       true,
                       {},
                       number});
    }

    void vu_ended(const VuEnd& ended) override {
        // The driver's user id includes the scenario, so that a user has one session per scenario.
        const VuEnd vu{ended.user / std::ssize(compiled_.flows), ended.time, ended.ok};
        User& user = users_[vu.user];
        user.all_ok = user.all_ok && vu.ok;
        // Leave the time spent in checks out of the operation's time.
        user.operation_began += ended.checking;
        *user.began += ended.checking;
        if (++user.vus_done == options_.batch) {
            user.vus_done = 0;
            if (user.all_ok) {
                ++user.operations;
                iteration_->operations.record(vu.time - user.operation_began);
            }
            // After the iteration's end, each user finishes its current operation, and its time runs until
            // then.
            if (vu.time >= end_) {
                const double time_s = to_seconds(vu.time - *user.began);
                iteration_->user_time_s += time_s;
                iteration_->throughput += static_cast<double>(user.operations) / time_s;
                --working_;
                return;
            }
        }
        if (driver_.is_in_turn()) {
            waiting_.push_back(vu.user);
        } else {
            start(vu.user, vu.time);
        }
    }

    const CompiledPlan& compiled_;
    const BenchOptions& options_;
    const StopFlag& stop_;
    RunClock clock_;
    Recorder recorder_{0};

    VuDriver driver_;
    ThreadClock thread_clock_;
    Iteration* iteration_ = nullptr;
    std::vector<User> users_;
    std::deque<std::int64_t> waiting_;
    int working_ = 0;
    std::int64_t started_ = 0;

    Nanos began_{};
    Nanos end_{};
};

} // namespace

Result<> measure_fork(const Benchmark& benchmark, int fork, const QProcessEnvironment& environment,
                      const StopFlag& stop, const OnIteration& on_iteration) {
    std::deque<CompiledPlan> compiled_plans;
    std::deque<LoginRefresher> refreshers;
    for (Variant variant : benchmark.variants) {
        // An operation is one pass through a scenario, with no pauses.
        share_load(variant.plan, RateLoad());
        for (Node& scenario : variant.plan.scenarios) {
            scenario.scenario().loops.reset();
        }
        remove_pauses(variant.plan);
        auto compiled = compile_plan(variant.plan, environment, stop).and_then([&](CompiledPlan made) {
            return log_in(made, variant.plan, stop, {}).map([&] { return std::move(made); });
        });
        if (!compiled) {
            return stop ? Result<>()
                        : tl::unexpected(
                              Error{compiled.error().kind, variant.name + ": " + compiled.error().message});
        }
        refreshers.emplace_back(compiled_plans.emplace_back(std::move(*compiled)), variant.plan, LoginRows());
    }
    reserve_sockets(benchmark.options.users * std::ssize(compiled_plans) + 1000);
    start_thread("benchmark", [&] {
        const std::unique_ptr<Reactor> reactor = make_reactor();
        std::deque<Sender> senders;
        for (const CompiledPlan& compiled : compiled_plans) {
            senders.emplace_back(compiled, benchmark.options, stop, *reactor);
        }
        for (const Turn& turn : turns_of(benchmark.options, compiled_plans.size(), fork)) {
            Iteration iteration{fork, turn.mode, turn.round, turn.variant};
            senders[turn.variant].measure(iteration);
            if (stop) {
                return;
            }
            on_iteration(iteration);
        }
    }).join();
    return {};
}

} // namespace kneepoint
