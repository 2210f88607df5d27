#include "core/experiments/linearity.h"
#include "core/experiments/search.h"
#include "core/import/jtl/jtl_import.h"
#include "core/metrics/collector.h"
#include "core/report/summary_json.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_prober.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace kneepoint::test::capacity_test {

#define VERIFY_BREAKS_AT(report, capacity, tolerance)                                                        \
    QVERIFY2((report)->verdict.breaking_point&& std::abs((report)->verdict.breaking_point->value /           \
                                                         (capacity)-1) <= (tolerance),                       \
             qPrintable((report)->wording.whole()))

/// The breaking point and its story, for journeys, mixes and servers that change. True capacities are workers
/// over work.
class CapacityTest : public QObject {
    Q_OBJECT

    static Plan journey(const char* points, const QStringList& names, Think think = {}) {
        Plan plan{.load = RateLoad{profile(points)}};
        for (const QString& name : names) {
            add_step(plan, {.think = think}, name);
        }
        return plan;
    }

    static SharedReport report_of(const SimulatedServer& server, const Plan& plan) {
        return analyse(server.run(plan, 1));
    }

    static SharedReport report_of(const SimulatedServer& server, const char* points) {
        return report_of(server, plan_for("localhost", points));
    }

    struct TriedRequest {
        double latency_s = 0;
        std::optional<Cause> failure;
    };

    /// For servers that are easier to write down than to set up in the simulator.
    static SharedReport
    report_of_responses(const char* points,
                        const std::function<TriedRequest(std::int64_t, double)>& response) {
        Plan plan = plan_for("localhost", points);
        plan.timeout_s = 60;
        const Schedule schedule = schedule_of(plan);
        const double length_s = duration_s(plan);
        double end_s = length_s;
        Recorder recorder(0);
        for (std::int64_t i = 0; i < schedule.size(); ++i) {
            const Nanos due = schedule.due(i);
            const auto [latency_s, failure] = response(i, to_seconds(due));
            recorder.start(due);
            recorder.end(due, due + from_seconds(latency_s), failure, {});
            end_s = std::max(end_s, to_seconds(due) + latency_s);
        }
        Collector collector(1);
        collector.add(recorder.take(from_seconds(std::ceil(end_s) + 1), Nanos::max()));
        return analyse(make_run({"Answers", {}, RunState::Finished, length_s, end_s}, plan,
                                collector.series(), collector.totals()));
    }

    /// 1,000 requests in each 10 s, and then 429 until the next window.
    static SharedReport report_of_quota(const char* points) {
        std::map<int, int> used;
        return report_of_responses(points, [&](std::int64_t, double sent_s) -> TriedRequest {
            return {0.005, ++used[static_cast<int>(sent_s / 10)] > 1000 ? std::optional(http_cause(429))
                                                                        : std::nullopt};
        });
    }

    /// Every tenth request needs the one connection of a database for 200 ms, so the capacity is 50 VU/s.
    static SharedReport report_of_cache(const char* points, double max_wait_s) {
        double free_at_s = 0;
        return report_of_responses(points, [&](std::int64_t index, double sent_s) -> TriedRequest {
            if (index % 10 != 0) {
                return {0.02};
            }
            if (free_at_s - sent_s > max_wait_s) {
                return {0.001, http_cause(503)};
            }
            free_at_s = std::max(free_at_s, sent_s) + 0.2;
            return {free_at_s - sent_s};
        });
    }

    static std::optional<bool> meets(double min_capacity, const SharedReport& report) {
        return judge_capacity({"min_capacity", min_capacity}, report->verdict).passed;
    }

    /// 10 VU/s: two workers, and five steps of 40 ms.
    static SimulatedServer five_steps() {
        return {.resources = {{.workers = 2}}, .steps = std::vector<SimulatedServer::Step>(5, {0, 0.04})};
    }

    /// 60 VU/s at Pay. The other steps only take time.
    static SimulatedServer shop(double max_wait_s) {
        return {.resources = {{.workers = 3, .max_wait_s = max_wait_s}},
                .steps = {{std::nullopt, 0.02}, {0, 0.05}, {std::nullopt, 0.02}}};
    }

    static SimulatedServer limiter(double burst, int status) {
        return {.backends = {{64, 0.005}}, .limit_per_s = 100, .burst = burst, .limit_status = status};
    }

private slots:
    void steps_that_queue_together_with_no_timeout_break_at_their_shared_capacity() {
        const SharedReport report =
            report_of(five_steps(), journey("0:0,36:20,45:20", {"a", "b", "c", "d", "e"}, {1, 2}));
        VERIFY_BREAKS_AT(report, 10, 0.01);
        QCOMPARE(meets(12, report), false);
        QCOMPARE(meets(9, report), true);
        QVERIFY(breaking_point_json(report->verdict)["step"].isNull());
        QCOMPARE(report->verdict.steps.size(), 5);
    }

    void the_step_that_saturates_first_is_named_for_rates_and_for_users() {
        Plan plan = journey("0:0,60:110", {"Home", "Pay", "Done"}, {1, 3});
        Plan users = plan;
        curve_of(users.load) = profile("0:1,60:700");
        users.load = UserLoad{curve_of(users.load)};
        for (const Plan& each : {plan, users}) {
            const SharedReport report = report_of(shop(1), each);
            VERIFY_BREAKS_AT(report, 60, 0.01);
            QCOMPARE(breaking_point_json(report->verdict)["step"], "Pay");
            VERIFY_CONTAINS(report->wording.detail, "\"Pay\" saturates first");
        }
    }

    void a_mix_breaks_where_its_one_full_step_does() {
        Plan plan = journey("0:0,60:400", {"Browse", "Pay", "Done"});
        split_into_scenarios(plan, {{"Browse", 1, 3}, {"Buy", 2, 1}});
        const SharedReport report = report_of(shop(INFINITY), plan);
        VERIFY_BREAKS_AT(report, 240, 0.01);
        QCOMPARE(report->verdict.steps, QStringList{"Pay"});
    }

    void of_two_bottlenecks_the_first_to_fill_gives_the_breaking_point() {
        const SimulatedServer server{.resources = {{.workers = 6, .queue = 50}, {.workers = 4, .queue = 50}},
                                     .steps = {{0, 0.02}, {1, 0.02}}};
        const SharedReport report = report_of(server, journey("0:0,30:600", {"Roomy", "Narrow"}));
        VERIFY_BREAKS_AT(report, 200, 0.01);
        QCOMPARE(report->verdict.steps, QStringList{"Narrow"});
    }

    void a_limiter_that_refuses_only_the_last_step_counts_all_of_them() {
        SimulatedServer server = limiter(20, 429);
        server.steps = {
            {std::nullopt, 0.02}, {std::nullopt, 0.07}, {std::nullopt, 0.01}, {std::nullopt, 0.08}};
        VERIFY_BREAKS_AT(report_of(server, journey("0:0,60:40", {"a", "b", "c", "d"})), 25, 0.02);
    }

    void a_burst_allowance_is_no_capacity_whatever_the_status() {
        for (const int status : {429, 503, 403}) {
            for (const char* points : {"0:0,60:200", "0:170,40:170"}) {
                const SharedReport report = report_of(limiter(1000, status), points);
                VERIFY_BREAKS_AT(report, 100, 0.01);
                QCOMPARE(breaking_point_json(report->verdict)["failure_mode"], "rate_limit");
                VERIFY_CONTAINS(report->wording.detail, "burst allowance ran out");
            }
        }
    }

    void a_quota_for_each_window_is_a_rate_limit_and_no_outage() {
        for (const char* points : {"0:170,60:170", "0:0,60:300", "0:170,25:170"}) {
            const SharedReport report = report_of_quota(points);
            VERIFY_BREAKS_AT(report, 100, 0.02);
            QVERIFY(report->verdict.stalls.empty());
        }
    }

    void a_quota_of_unknown_length_gives_no_rate() {
        for (const char* points : {"0:170,9:170", "0:170,16:170", "0:0,10:400"}) {
            const SharedReport report = report_of_quota(points);
            QCOMPARE(report->wording.headline, "A quota ran out");
            QVERIFY(!report->verdict.at_least);
            QCOMPARE(meets(110, report), std::nullopt);
        }
    }

    void a_load_just_over_a_quota_was_not_taken() {
        const Verdict verdict = report_of_quota("0:105,60:105")->verdict;
        QCOMPARE_LE(verdict.breaking_point ? verdict.breaking_point->value : verdict.at_least.value(), 100.5);
    }

    void a_limit_that_only_some_requests_meet_is_the_breaking_point() {
        for (const auto& [points, max_wait_s] : {std::pair("0:0,60:70", 60.0),
                                                 {"0:0,60:100", 60},
                                                 {"0:60,40:60", 60},
                                                 {"0:0,10:56,70:56", 60},
                                                 {"0:0,90:140", 1}}) {
            const SharedReport report = report_of_cache(points, max_wait_s);
            VERIFY_BREAKS_AT(report, 50, 0.05);
            VERIFY_CONTAINS(report->wording.detail, "Only some requests");
            QVERIFY(!predictor_of(*report));
        }
        QVERIFY(!report_of_cache("0:0,60:48", 60)->verdict.breaking_point);
    }

    void a_rare_scenario_that_falls_behind_caps_what_was_taken() {
        Plan plan = journey("0:0,120:60", {"Browse", "Report"});
        split_into_scenarios(plan, {{"Browse", 1, 49}, {"Report", 1, 1}});
        const Verdict verdict =
            report_of({.resources = {{.workers = 1}}, .steps = {{std::nullopt, 0.02}, {0, 1}}}, plan)
                ->verdict;
        QCOMPARE_LE(verdict.breaking_point ? verdict.breaking_point->value : verdict.at_least.value(), 52.5);
    }

    void an_autoscaler_that_overtakes_the_load_shows_its_capacity_as_it_drains() {
        Plan plan = plan_for("localhost", "0:0,10:250,70:250");
        plan.timeout_s = 30;
        VERIFY_BREAKS_AT(report_of({.scalings = {{20, 2}, {40, 3}}}, plan), 300, 0.02);
    }

    void a_limiter_that_is_quicker_while_busy_still_breaks() {
        double tokens = 20;
        double last_s = 0;
        const SharedReport report =
            report_of_responses("0:0,4:350,15:350", [&](std::int64_t, double sent_s) -> TriedRequest {
                tokens = std::min(20.0, tokens + 200 * (sent_s - last_s));
                last_s = sent_s;
                const bool admitted = tokens >= 1;
                tokens -= admitted ? 1 : 0;
                return {sent_s < 3 ? 0.0004 : 0.0001,
                        admitted ? std::nullopt : std::optional(http_cause(503))};
            });
        VERIFY_BREAKS_AT(report, 200, 0.01);
    }

    void a_slow_server_breaks_at_its_workers_over_their_work() {
        for (const auto& [workers, service_s, points] : {std::tuple(1, 0.7, "0:2,30:2"),
                                                         {8, 8.0, "0:1.4,60:1.4"},
                                                         {2, 5.5, "0:0.5,60:0.5"},
                                                         {2, 5.5, "0:0.5,120:0.5"},
                                                         {2, 3.0, "0:0,120:1.2"},
                                                         {4, 2.0, "0:3,40:3"}}) {
            Plan plan = plan_for("localhost", points);
            plan.timeout_s = 120;
            VERIFY_BREAKS_AT(report_of({.backends = {{workers, service_s}}}, plan), workers / service_s,
                             0.03);
        }
    }

    void work_that_a_proxy_gave_up_on_is_left_out_and_predicted() {
        const SimulatedServer server{.proxy_timeout_s = 2};
        const SharedReport report = report_of(server, "0:0,60:200");
        VERIFY_BREAKS_AT(report, 100, 0.01);
        QCOMPARE(breaking_point_json(report->verdict)["failure_mode"], "times_out");
        VERIFY_NEAR(report->simulations.front().parameters.proxy_timeout_s, 2.0, 0.1);
    }

    void a_cold_start_is_named_and_is_not_the_breaking_point() {
        const SharedReport report = report_of({.queue = 200, .warm_at_s = 10}, "0:30,60:200");
        VERIFY_BREAKS_AT(report, 100, 0.01);
        VERIFY_CONTAINS(report->wording.detail, "a cold start");
    }

    void a_cold_start_under_a_steady_load_is_no_breaking_point() {
        for (const char* points : {"0:40,40:40", "0:70,60:70"}) {
            const SharedReport report = report_of({.queue = 200, .warm_at_s = 10}, points);
            QVERIFY2(!report->verdict.breaking_point, qPrintable(report->wording.whole()));
            VERIFY_CONTAINS(report->wording.detail, "a cold start");
        }
    }

    void pauses_are_named_with_their_period_and_cost_capacity() {
        for (const double phase_s : {0.0, 0.3, 0.5, 0.8}) {
            const SimulatedServer server{.stall_at_s = 10 + phase_s, .stall_for_s = 1, .stall_every_s = 10};
            const SharedReport broken = report_of(server, "0:0,60:180");
            VERIFY_BREAKS_AT(broken, 90, 0.02);
            const SharedReport light = report_of(server, "0:30,60:30");
            QVERIFY2(!light->verdict.breaking_point, qPrintable(light->wording.whole()));
            VERIFY_CONTAINS(light->wording.detail, "pauses for about 1 s every 10 s");
        }
    }

    void an_autoscaler_gets_both_of_its_capacities() {
        const SharedReport report =
            report_of({.backends = {{4, 0.05}}, .queue = 300, .scalings = {{25, 2}}}, "0:0,60:260");
        VERIFY_BREAKS_AT(report, 160, 0.01);
        VERIFY_NEAR(report->verdict.earlier.value().rate, 80.0, 1);
        VERIFY_NEAR(report->verdict.earlier->until_s, 25.0, 1);
    }

    void a_capacity_that_falls_is_given_as_it_is_in_the_end() {
        for (const double queue : {50.0, 1000.0}) {
            for (const char* points : {"0:80,60:80", "0:0,20:150,60:150"}) {
                const SharedReport report = report_of({.queue = queue, .scalings = {{30, 0.5}}}, points);
                VERIFY_BREAKS_AT(report, 50, 0.02);
                VERIFY_CONTAINS(report->wording.detail, "did not keep that up");
            }
        }
    }

    void an_outage_is_not_the_load_for_rates_or_for_users() {
        Plan users = plan_for("localhost", "0:1,60:30");
        users.load = UserLoad{curve_of(users.load)};
        request_at(users, 0).think = {0.5, 1.5};
        for (const Plan& plan : {plan_for("localhost", "0:0,60:60"), users}) {
            const SharedReport report = report_of({.outage_at_s = 30, .outage_for_s = 12}, plan);
            QVERIFY2(!report->verdict.breaking_point, qPrintable(report->wording.whole()));
            VERIFY_CONTAINS(report->wording.detail, "outage at 30 s, for about 12 s");
        }
    }

    void a_server_that_dies_midway_is_said_to_and_passes_no_capacity() {
        for (const auto& [dies_at_s, points] :
             {std::pair(3.0, "0:50,6:50"), {5.0, "0:50,12:50"}, {30.0, "0:0,60:90"}}) {
            const SharedReport report = report_of({.dies_at_s = dies_at_s}, points);
            VERIFY_CONTAINS(report->wording.headline, "Nothing succeeded after");
            VERIFY_NEAR(report->verdict.down_from_s.value(), dies_at_s, 1);
            QVERIFY(meets(10, report) != true);
        }
    }

    void a_limit_within_the_interval_does_not_pass() {
        const SharedReport report =
            report_of({.service = SimulatedServer::Service::Exponential}, "0:0,30:200");
        const Estimate point = report->verdict.breaking_point.value();
        QCOMPARE(meets(point.low, report), true);
        QCOMPARE(meets(std::midpoint(point.low, point.value), report), std::nullopt);
        QCOMPARE(meets(point.high, report), false);
    }

    void a_live_verdict_is_provisional_and_stays_put() {
        std::vector<double> times_s(200);
        std::ranges::generate(times_s, [time_s = 10.0]() mutable { return time_s += 0.25; });
        const Plan steps = journey("0:0,60:110", {"Home", "Pay", "Done"}, {1, 3});
        for (const auto& [server, plan] :
             {std::pair(shop(1), steps),
              {SimulatedServer{.queue = 100}, plan_for("localhost", "0:0,60:200")},
              {SimulatedServer{.service = SimulatedServer::Service::Exponential},
               plan_for("localhost", "0:0,60:200")},
              {limiter(300, 429), plan_for("localhost", "0:0,60:200")}}) {
            bool reached = false;
            for (Run& run : server.live_runs(plan, 1, times_s)) {
                const SharedReport report = analyse(std::move(run));
                QVERIFY2(report->wording.headline.startsWith("Provisional"),
                         qPrintable(report->wording.whole()));
                reached = reached || report->verdict.breaking_point;
                if (reached) {
                    VERIFY_BREAKS_AT(report, server.capacity(plan), 0.08);
                }
            }
            QVERIFY(reached);
        }
    }

    void the_models_follow_the_journey_with_the_verdicts_capacity() {
        Plan mix = journey("0:0,60:400", {"Browse", "Pay", "Done"}, {0.5, 1.5});
        split_into_scenarios(mix, {{"Browse", 1, 3}, {"Buy", 2, 1}});
        SimulatedServer shared = five_steps();
        shared.resources = {{.workers = 40, .queue = 300}};
        for (auto [server, plan] : {std::pair(shop(1), mix),
                                    {shared, journey("0:0,60:400", {"a", "b", "c", "d", "e"})},
                                    {shared, journey("0:0,60:400", {"a", "b", "c", "d", "e"}, {1, 2})}}) {
            const SharedReport fitted = report_of(server, plan);
            const Predictor predictor = predictor_of(*fitted).value();
            QCOMPARE(predictor.capacity(), fitted->verdict.breaking_point.value().value);
            QCOMPARE(to_predictor(forecast_from_json(forecast_to_json(to_forecast(predictor))).value()),
                     predictor);
            curve_of(plan.load) =
                profile("0:0.4,5:0.4,10:1.5,25:1.5,30:0.4,50:0.4").scaled(1, server.capacity(plan));
            const SharedReport measured = report_of(server, plan);
            const Simulation predicted = predict(predictor, total_profile(plan), Client(plan)).chosen();
            const Score score = score_of(predicted, measured->run, measured->server).value();
            QCOMPARE_LT(score.throughput_error, 0.1);
            QCOMPARE_LT(std::abs(score.failed_error), 0.05);
            QCOMPARE_LT(score.latency_error.value(), 0.25);
            VERIFY_NEAR(predicted.total().ok + predicted.total().failed, total_profile(plan).area(), 0.01);
        }
    }

    void probes_outlast_a_long_vu() {
        const Plan plan = journey("0:1,1:1", {"a", "b", "c", "d", "e"}, {3, 5});
        SimulatedProber prober(five_steps(), 0, plan);
        const SearchOptions options{.max_rate = 40, .vu_length_s = longest_think_s(plan)};
        VERIFY_NEAR(search_capacity(prober, options).value().verdict.breaking_point.value().value, 10.0, 0.3);
        QVERIFY(prober.elapsed_s() <= options.longest_s());
        for (const auto& [rate, linear] : {std::pair(6.0, true), {15.0, false}}) {
            QCOMPARE(test_linearity(prober, {rate, 30, longest_think_s(plan)}).value().linear, linear);
        }
    }

    void probes_outlast_a_burst_allowance() {
        for (const double ceiling : {125, 5000}) {
            SimulatedProber prober(limiter(1000, 429), 0);
            VERIFY_NEAR(search_capacity(prober, {ceiling}).value().verdict.breaking_point.value().value,
                        100.0, 2);
        }
        SimulatedProber prober(limiter(600, 429), 0);
        const Linearity found = test_linearity(prober, {150}).value();
        QCOMPARE(found.additivity.holds, true);
        QCOMPARE(found.linear, false);
    }

    void a_search_does_not_drown_a_slow_server() {
        Plan plan = plan_with({{}});
        plan.timeout_s = 120;
        SimulatedProber prober({.backends = {{2, 3}}}, 0, plan);
        const Search found = search_capacity(prober, {100}).value();
        VERIFY_NEAR(found.verdict.breaking_point.value().value, 2 / 3.0, 0.02);
        QCOMPARE_LT(found.probes.at(1).rate, 1);
    }

    void stored_runs_against_real_servers_get_their_true_capacity() {
        const QJsonObject all = QJsonDocument::fromJson(read_file(shared_file("runs/truth.json"))).object();
        if (all.isEmpty()) {
            QSKIP("../shared is absent.");
        }
        for (const QStringList names = all.keys(); const QString& name : names) {
            const QJsonValue truth = all[name];
            const SharedReport report = analyse(load_run(shared_file("runs/" + name + ".kneepoint")).value());
            if (truth["breaks"].toBool()) {
                VERIFY_BREAKS_AT(report, truth["capacity"].toDouble(), truth["tolerance"].toDouble());
            }
            QVERIFY2(truth["breaks"] != false || !report->verdict.breaking_point, qPrintable(name));
            QVERIFY2(meets(1.05 * truth["capacity"].toDouble(), report) != true, qPrintable(name));
            QVERIFY2(!truth["step"].isString() ||
                         report->verdict.steps == QStringList{truth["step"].toString()},
                     qPrintable(name));
        }
    }

    void a_real_service_that_waited_for_seconds_did_not_keep_up() {
        if (!QFile::exists(shared_file("cases/gitea"))) {
            QSKIP("../shared is absent.");
        }
        const auto report_on = [](const char* name) {
            return analyse(load_run(shared_file(QString("cases/gitea/%1.kneepoint").arg(name))).value());
        };
        VERIFY_CONTAINS(report_on("gitea-spike")->wording.detail, "it queues");
        VERIFY_CONTAINS(fault_of(predictor_of(*report_on("gitea-ramp"))), "No model fits");
    }

    void sparse_results_from_jmeter_get_a_true_verdict() {
        if (!QFile::exists(shared_file("cases/plans"))) {
            QSKIP("../shared is absent.");
        }
        const auto report_on = [](const char* name) {
            return analyse(
                import_jtl(shared_file(QString("cases/plans/%1/results.jtl").arg(name)), {}, StopFlag(), {})
                    .value());
        };
        VERIFY_NEAR(report_on("jtl-at-least-zero")->verdict.at_least.value(), 16.0, 1);
        VERIFY_CONTAINS(report_on("jtl-outage-as-peak")->wording.detail, "outage");
        // Only 30 requests, whose work varies by half.
        VERIFY_BREAKS_AT(report_on("jtl-slow-queue-kept-up"), 0.364, 0.2);
    }
};

KNEEPOINT_SUITE(CapacityTest)

} // namespace kneepoint::test::capacity_test

#include "capacity_test.moc"
