#include "tests/support/checks.h"
#include "tests/support/random_case.h"

namespace kneepoint::test::simulator_test {

/// The simulator is the truth for other tests, so it is held to queueing theory and to sums done by hand.
class SimulatorTest : public QObject {
    Q_OBJECT

    using Service = SimulatedServer::Service;
    using Kind = SimulatedServer::Resource::Kind;

    static Plan plan_with(const char* points, std::size_t steps = 1, Think think = {}) {
        return test::plan_with(std::vector<Request>(steps, {.think = think}), RateLoad{profile(points)});
    }

    /// 200,000 arrivals at 400 a second.
    static Plan poisson_plan() {
        Plan plan = plan_with("0:400,500:400");
        set_spacing(plan, Spacing::Poisson);
        return plan;
    }

    /// The share that `workers` with no queue turn away, under this many erlangs.
    static double erlang_b(int workers, double load) {
        double blocked = 1;
        for (int n = 1; n <= workers; ++n) {
            blocked = load * blocked / (n + load * blocked);
        }
        return blocked;
    }

    static double mean_ms(const Run& run) { return run.totals.completed_here.ok_latency.mean_ms(); }
    static std::int64_t failures(const Run& run, Cause cause) {
        return run.totals.completed_here.failures.of(cause);
    }

    static double ok_per_s(const Run& run, int from_s, int to_s) {
        double ok = 0;
        for (int second = from_s; second < to_s; ++second) {
            ok += run.series.at(second).completed_here.ok;
        }
        return ok / (to_s - from_s);
    }

private slots:
    void a_pool_with_random_service_waits_as_erlang_c_says() {
        const SimulatedServer server{
            .backends = {{4, 0.007}}, .service = Service::Exponential, .network_s = 0};
        const double blocked = erlang_b(4, 2.8);
        const double waiting_share = blocked / (1 - 0.7 * (1 - blocked));
        const double wait_ms = waiting_share * 7 / (4 - 2.8);
        VERIFY_NEAR(mean_ms(server.run(poisson_plan(), 1)) - 7, wait_ms, 0.08 * wait_ms);
    }

    void one_worker_with_constant_service_waits_as_pollaczek_khinchine_says() {
        const SimulatedServer server{.backends = {{1, 0.0015}}, .network_s = 0};
        VERIFY_NEAR(mean_ms(server.run(poisson_plan(), 2)), 1.5 + 0.6 * 1.5 / (2 * (1 - 0.6)), 0.05);
    }

    void a_pool_with_no_queue_rejects_as_erlang_b_says_whatever_its_service() {
        for (const Service service : {Service::Constant, Service::Exponential, Service::HeavyTail}) {
            const Run run = SimulatedServer{.backends = {{5, 0.01}}, .service = service, .queue = 0}.run(
                poisson_plan(), 3);
            VERIFY_NEAR(failures(run, http_cause(503)) / 200'000.0, erlang_b(5, 4), 0.008);
        }
    }

    void a_shared_cpu_stretches_work_by_its_idle_share_whatever_its_service() {
        for (const Service service : {Service::Constant, Service::Exponential}) {
            const SimulatedServer server{.service = service,
                                         .network_s = 0,
                                         .resources = {{1, Kind::SharedCpu}},
                                         .steps = {{0, 0.0015}}};
            VERIFY_NEAR(mean_ms(server.run(poisson_plan(), 4)), 1.5 / (1 - 0.6), 0.12);
        }
    }

    void concurrent_users_obey_the_response_time_law() {
        Plan plan = plan_with("0:10,100:10", 2, {0.1, 0.3});
        plan.load = UserLoad{curve_of(plan.load)};
        const Run run = SimulatedServer{.backends = {{100, 0.049}}}.run(plan, 5);
        VERIFY_NEAR(ok_per_s(run, 0, 100), 10 / (2 * (0.05 + 0.2)), 0.3);
        VERIFY_NEAR(mean_ms(run), 100, 1e-3);
        VERIFY_NEAR(run.series.at(50).users, 10, 1e-3);
    }

    void a_mix_is_served_up_to_its_busiest_resource_and_no_further() {
        Plan plan = plan_with("0:1,1:1", 3, {0.5, 0.5});
        split_into_scenarios(plan, {{"Browse", 1, 3}, {"Buy", 2, 1}});
        const SimulatedServer server{.resources = {{8}, {2}}, .steps = {{0, 0.01}, {{}, 0.3}, {1, 0.04}}};
        // A quarter of the VUs pay, and two workers of 40 ms take 50 payments a second.
        VERIFY_NEAR(server.capacity(plan), 200, 1e-9);
        QCOMPARE(server.bottleneck_steps(plan), std::vector<std::size_t>{2});
        curve_of(plan.load) = profile("0:196,20:196");
        const Run below = server.run(plan, 0);
        QVERIFY(accounts_for_every_vu(below));
        QCOMPARE(outcomes_of(below, {true, 1}).ok(), 980);
        VERIFY_NEAR(outcomes_of(below, {false, 2}).ok_latency.max_ms(), 41, 1e-3);
        curve_of(plan.load) = profile("0:240,20:240");
        QCOMPARE(server.run(plan, 0).series.at(15).steps.at(2).ok, 50);
    }

    void scenarios_follow_their_own_profiles_and_loops() {
        Plan plan = plan_with("0:1,1:1", 3);
        load_requests(plan).front()->once = true;
        split_into_scenarios(plan, {{"Rate", 2}, {"Users", 1}});
        plan.scenarios[0].content = Scenario{RateLoad{profile("0:10,10:10")}, 3};
        plan.scenarios[1].content = Scenario{UserLoad{profile("0:4,10:4")}, 5};
        const Run run = SimulatedServer().run(plan, 0);
        QCOMPARE(outcomes_of(run, {false, 0}).ok(), 100);
        QCOMPARE(outcomes_of(run, {false, 1}).ok(), 300);
        QCOMPARE(outcomes_of(run, {true, 1}).ok(), 20);
    }

    void a_vu_ends_at_its_first_failed_step() {
        const SimulatedServer server{.error_share = 0.5};
        const Plan plan = plan_with("0:40,100:40", 2);
        const Run run = server.run(plan, 6);
        const Outcomes& second = outcomes_of(run, {false, 1});
        QCOMPARE(second.ok() + second.failed(), outcomes_of(run, {false, 0}).ok());
        VERIFY_NEAR(server.capacity(plan), 100 / 1.5, 1e-9);
    }

    void work_is_wasted_after_a_timeout_but_not_after_a_limit_on_waiting() {
        Plan plan = plan_with("0:200,20:200");
        SimulatedServer server{.resources = {{8}}, .steps = {{0, 0.08}}, .proxy_timeout_s = 2};
        const Run proxied = server.run(plan, 0);
        QCOMPARE(ok_per_s(proxied, 10, 20), 0.0);
        QCOMPARE(proxied.series.at(15).completed_here.failures.of(http_cause(504)), 200);
        plan.timeout_s = 1;
        QCOMPARE(server.run(plan, 0).series.at(15).completed_here.failures.of(Cause::Timeout), 200);
        server.resources[0].max_wait_s = 0.5;
        const Run shed = server.run(plan, 0);
        VERIFY_NEAR(ok_per_s(shed, 10, 20), 100, 1);
        VERIFY_NEAR(shed.totals.completed_here.failed_latency.max_ms(), 501, 1e-3);
    }

    void a_limiter_lets_its_burst_through_or_delays_it() {
        SimulatedServer server{
            .backends = {{64, 0.001}}, .limit_per_s = 100, .burst = 1000, .limit_status = 403};
        const Plan plan = plan_with("0:300,10:300");
        const Run rejecting = server.run(plan, 0);
        VERIFY_NEAR(ok_per_s(rejecting, 0, 4), 300, 1);
        VERIFY_NEAR(failures(rejecting, http_cause(403)), 3000 - 1000 - 100 * 10, 2);
        server.limit_delays = true;
        server.burst = 200;
        const Run delaying = server.run(plan, 0);
        VERIFY_NEAR(ok_per_s(delaying, 0, 4), 100, 1);
        VERIFY_NEAR(delaying.totals.completed_here.ok_latency.max_ms(), 2000, 10);
    }

    void pauses_and_scaling_change_what_a_full_resource_completes() {
        Plan plan = plan_with("0:400,60:400");
        for (const Kind kind : {Kind::Workers, Kind::SharedCpu}) {
            const SimulatedServer server{.service = Service::Exponential,
                                         .stall_at_s = 1,
                                         .stall_for_s = 0.5,
                                         .stall_every_s = 5,
                                         .resources = {{4, kind, 20}},
                                         .steps = {{0, 0.04}},
                                         .scalings = {{20, 2}, {40, 0.5}}};
            const Run run = server.run(plan, 7);
            for (const auto& [from_s, expected] : {std::pair(0, 90.0), {20, 180.0}, {40, 45.0}}) {
                VERIFY_NEAR(server.capacity(plan, from_s), expected, 1e-9);
                VERIFY_NEAR(ok_per_s(run, from_s, from_s + 20), expected, 0.08 * expected);
            }
        }
    }

    void an_outage_resets_what_is_under_way_and_refuses_the_rest() {
        for (const Kind kind : {Kind::Workers, Kind::SharedCpu}) {
            const SimulatedServer server{.resources = {{8, kind}},
                                         .steps = {{0, 0.3}},
                                         .outage_at_s = 2.05,
                                         .outage_for_s = 3,
                                         .dies_at_s = 8.05};
            const Run run = server.run(plan_with("0:10,10:10"), 0);
            QCOMPARE(failures(run, Cause::Reset), 3 + 3);
            QCOMPARE(failures(run, Cause::Refused), 30 + 20);
            QVERIFY(accounts_for_every_vu(run));
        }
    }

    void a_connection_cap_drops_as_erlang_b_says() {
        Plan plan = poisson_plan();
        plan.max_connections = 5;
        const Run run = SimulatedServer{.backends = {{100, 0.009}}}.run(plan, 9);
        VERIFY_NEAR(run.totals.dropped[Drop::ConnectionCap] / 200'000.0, erlang_b(5, 4), 0.008);
        QVERIFY(accounts_for_every_vu(run));
    }

    void a_random_case_keeps_up_just_below_its_capacity_and_not_just_above() {
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            RandomCase drawn = random_case(seed);
            drawn.server.outage_at_s = INFINITY;
            drawn.server.warm_at_s = 0;
            // Long enough that a tenth too many fills any queue and outlasts any timeout.
            const double length_s = 3 * duration_s(drawn.plan) + 30 * drawn.plan.timeout_s;
            if (drawn.capacity * length_s > 50'000) {
                continue;
            }
            const auto failed_share = [&](double load_share) {
                share_load(drawn.plan,
                           RateLoad{profile("0:1,1:1").scaled(length_s, load_share * drawn.capacity),
                                    arrivals_of(drawn.plan)});
                const Outcomes ended = drawn.run().totals.completed_here;
                return static_cast<double>(ended.failed() - ended.failures.of(http_cause(500))) /
                       static_cast<double>(ended.ok() + ended.failed());
            };
            QVERIFY2(failed_share(0.9) < 0.01, qPrintable(drawn.description));
            QVERIFY2(failed_share(1.1) > 0.01, qPrintable(drawn.description));
        }
    }

    void a_live_run_is_the_start_of_the_whole_one() {
        const SimulatedServer server{.service = Service::Exponential};
        const Plan plan = plan_with("0:0,20:100", 3, {0, 1});
        const Run whole = server.run(plan, 8);
        const Run live = server.live_runs(plan, 8, {5, 15}).back();
        QCOMPARE(live.info.state, RunState::Running);
        QCOMPARE(live.series.size(), 15U);
        QVERIFY(live.series == server.live_run(plan, 8, 15).series);
        QVERIFY(live.totals.sent > live.totals.completed_here.ok() + live.totals.completed_here.failed());
        for (std::size_t second = 0; second < 15; ++second) {
            QVERIFY(live.series[second].completed_here == whole.series[second].completed_here);
        }
    }
};

KNEEPOINT_SUITE(SimulatorTest)

} // namespace kneepoint::test::simulator_test

#include "simulator_test.moc"
