#include "core/experiments/search.h"
#include "core/plan/shapes.h"
#include "core/report/summary_json.h"
#include "tests/support/accuracy.h"
#include "tests/support/checks.h"
#include "tests/support/simulated_prober.h"

#include <random>

namespace kneepoint::test::verdict_test {

class VerdictTest : public QObject {
    Q_OBJECT

    /// 100 VU/s.
    static SimulatedServer with_queue(double places) { return {.queue = places}; }
    static SharedReport report_of(const SimulatedServer& server, const char* points) {
        return simulated_run(server, profile(points), 0);
    }

private slots:
    void each_way_of_failing_is_named_and_gets_its_model() {
        const std::vector<std::tuple<SimulatedServer, QString, QString, QString>> cases{
            {with_queue(100), "queues, then rejects with 503", "rejects", "queue"},
            {with_queue(INFINITY), "queues, then times out", "times_out", "queue"},
            {{.backends = {{64, 0.005}}, .limit_per_s = 100, .burst = 200},
             "rate limit",
             "rate_limit",
             "limiter"},
            {{.slowdown = 0.01}, "collapses", "collapses", "collapse"}};
        for (const auto& [server, words, mode, model] : cases) {
            const QJsonObject summary = summary_json(*report_of(server, "0:0,60:200"));
            VERIFY_CONTAINS(summary["sentence"].toString(), words);
            QCOMPARE(summary["breaking_point"]["failure_mode"], mode);
            QCOMPARE(summary["best_model"], model);
            VERIFY_NEAR(summary["breaking_point"]["rate"].toDouble(), 100.0, 3);
        }
    }

    void a_collapse_on_a_slow_ramp_has_a_breaking_point() {
        const SharedReport report = report_of({.slowdown = 0.01}, "0:80,1500:120");
        VERIFY_NEAR(report->verdict.breaking_point.value().value, 100.0, 5);
    }

    void a_spike_gives_no_breaking_point_below_what_was_served_at_ease() {
        for (int seed = 0; seed < 30; ++seed) {
            const SharedReport report = simulated_run(server_of(ServerKind::Collapse, 100, seed),
                                                      shape_of(LoadShape::Spike, 200), seed);
            QVERIFY2(report->verdict.breaking_point.value().high > 40 && !report->verdict.never_light,
                     qPrintable(report->wording.whole()));
        }
    }

    // A short queue may fill within the spike's first second, which leaves only the overloaded rate to see.
    void a_spike_shows_a_collapsing_servers_capacity_or_a_lower_rate_and_advice() {
        int held = 0;
        for (int seed = 1; seed < 24; seed += 2) {
            const SharedReport report = simulated_run(server_of(ServerKind::Collapse, 1000, seed),
                                                      shape_of(LoadShape::Spike, 2000), seed);
            const Estimate point = report->verdict.breaking_point.value();
            QVERIFY2(point.low <= 1000, qPrintable(report->wording.whole()));
            VERIFY_CONTAINS(report->wording.detail, "on a ramp it may take more");
            held += point.high >= 1000 ? 1 : 0;
        }
        QCOMPARE_GE(held, 9);
    }

    void a_rate_seen_only_after_a_jump_comes_with_that_warning() {
        const SimulatedServer server = server_of(ServerKind::Collapse, 100, 0);
        const SharedReport spike = simulated_run(server, shape_of(LoadShape::Spike, 200), 0);
        VERIFY_CONTAINS(spike->wording.detail, "on a ramp it may take more");
        QVERIFY(!simulated_run(server, shape_of(LoadShape::Ramp, 200), 0)->wording.detail.contains("jumped"));
    }

    void a_step_within_a_second_gives_no_lower_rate_of_trouble() {
        for (const double at_s : {3.1, 3.5, 3.8, 3.95}) {
            const QString points = QString("0:10,%1:10,%1:200,10:200,10:50,15:50").arg(at_s);
            VERIFY_NEAR(report_of(with_queue(20), qPrintable(points))->verdict.trouble_rate.value(), 100.0,
                        2);
        }
    }

    void a_hiccup_on_a_short_ramp_is_no_collapse() {
        QStringList wrong;
        for (int seed = 0; seed < 150; ++seed) {
            const SimulatedServer server{.backends = {{8, 0.02}},
                                         .queue = 200,
                                         .stall_at_s = 2.5 + seed / 20.0,
                                         .stall_for_s = 0.03 * (1 + seed % 7)};
            const SharedReport report = report_of(server, "0:0,10:880");
            if (report->verdict.symptoms.collapses || report->best_model() == find_model("pool")) {
                wrong << QString("%1: %2").arg(seed).arg(describe(report->simulations.front()));
            }
        }
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong.join('\n')));
    }

    void an_overload_from_the_first_second_gives_the_plateau_or_no_number() {
        for (int seed = 0; seed < 60; ++seed) {
            const SimulatedServer server{.backends = {{2, 0.02}},
                                         .service = static_cast<SimulatedServer::Service>(seed % 3),
                                         .queue = 25.0 * (1 + seed % 7)};
            Plan plan = plan_for("localhost", seed % 4 < 2 ? "0:150,8:150" : "0:200,20:200");
            plan.timeout_s = seed % 5 == 0 ? 0.2 : 10;
            const SharedReport report = analyse(server.run(plan, seed));
            const auto& point = report->verdict.breaking_point;
            const QByteArray words = QByteArray::number(seed) + report->wording.whole().toUtf8();
            QVERIFY2(point ? std::abs(point->value - 100) <= std::max(3.0, 1.5 * (point->high - point->value))
                           : report->verdict.kind == Verdict::Kind::FailsFromStart ||
                                 (report->verdict.down_from_s && !report->verdict.at_least),
                     words);
            QVERIFY2(!words.contains("collapses") && !predictor_of(*report), words);
        }
    }

    void a_server_that_never_answers_in_time_had_no_cold_start() {
        for (const char* profile : {"0:10,3:10", "0:20,5:20", "0:10,20:10"}) {
            Plan plan = plan_for("localhost", profile);
            plan.timeout_s = 0.5;
            const SharedReport report = analyse(SimulatedServer{.backends = {{100, 2}}}.run(plan, 1));
            QCOMPARE(report->verdict.kind, Verdict::Kind::FailsFromStart);
            QVERIFY2(!report->verdict.cold_until_s, qPrintable(report->wording.whole()));
        }
    }

    void a_full_queue_that_drops_requests_without_a_response_is_modelled() {
        const SimulatedServer server{.resources = {{.workers = 8, .queue = 50, .refusal_delay_s = 100}},
                                     .steps = {{0, 0.08}}};
        const SharedReport ramp = analyse(server.run(plan_for("localhost", "0:0,30:150"), 1));
        QVERIFY(ramp->best_model() != nullptr);
        VERIFY_NEAR(ramp->simulations.front().parameters.queue, 50.0, 5);
        QVERIFY(std::abs(ramp->simulations.front().score->failed_error) < 0.01);
        VERIFY_CONTAINS(summary_text(*ramp).simplified(), "more get no response");

        const Plan spike = plan_for("localhost", "0:50,5:50,5:300,10:300,10:50,30:50");
        const Run measured = server.run(spike, 2);
        double failed = 0;
        const auto prediction = predict(predictor_of(*ramp).value(), measured.profile, Client(spike));
        for (const SimulatedSecond& second : prediction.simulations.front().seconds) {
            failed += second.failed;
        }
        VERIFY_NEAR(failed, static_cast<double>(measured.totals.completed_here.failures.total()), 30);
    }

    void a_short_timeout_is_no_collapse() {
        Plan plan = plan_for("localhost", "0:0,20:200");
        plan.timeout_s = 0.3;
        VERIFY_CONTAINS(
            analyse(SimulatedServer{.backends = {{2, 0.02}}, .queue = 50}.run(plan, 0))->wording.detail,
            "queues, then times out");
    }

    void an_event_is_not_blamed_for_the_overload() {
        for (const double time_s : {3, 6, 9}) {
            Plan plan = plan_for("localhost", "0:0,12:200");
            plan.events = {{time_s, "note"}};
            VERIFY_CONTAINS(describe(analyse(with_queue(50).run(plan, 0))->events.at(0)), "no effect");
        }
    }

    void the_fit_finds_the_queue_and_the_burst() {
        VERIFY_NEAR(report_of(with_queue(150), "0:0,60:200")->simulations.front().parameters.queue, 150.0, 5);
        VERIFY_NEAR(report_of({.backends = {{64, 0.005}}, .limit_per_s = 100, .burst = 200}, "0:0,60:200")
                        ->simulations.front()
                        .parameters.burst,
                    200.0, 15);
    }

    void freehand_profiles_give_the_capacity_or_no_number() {
        std::mt19937 random(1);
        int reached = 0;
        for (int seed = 0; seed < 100; ++seed) {
            std::vector<Point> points{{0, 10}};
            while (points.back().time_s < 60) {
                points.push_back({points.back().time_s + 1 + random() % 90 / 10.0, 1.0 * (random() % 200)});
            }
            const auto point =
                simulated_run(server_of(seed % 4 < 2 ? ServerKind::Constant : ServerKind::Limiter, 100, seed),
                              Profile(points), seed)
                    ->verdict.breaking_point;
            reached += point ? 1 : 0;
            QVERIFY2(!point || std::abs(point->value - 100) <= 3,
                     qPrintable(QString("seed %1: %2").arg(seed).arg(point.value_or(Estimate()).value)));
        }
        QVERIFY2(reached >= 90, qPrintable(QString::number(reached)));
    }

    void recovery_takes_as_long_as_the_backlog() {
        // 300 wait after the spike, and drain at 100 - 50 a second.
        const auto recovery =
            report_of(with_queue(300), "0:50,10:50,10:200,20:200,20:50,40:50")->verdict.recovery;
        QVERIFY(recovery.value().complete);
        VERIFY_NEAR(recovery->seconds, 6.0, 1);
        VERIFY_CONTAINS(report_of({.slowdown = 0.01}, "0:0,30:200,30:50,50:50")->wording.detail,
                        "had not recovered 20 s after");
        QVERIFY(!report_of(with_queue(300), "0:0,60:200")->verdict.recovery);
    }

    void light_load_that_fails_after_an_overload_is_not_the_baseline() {
        VERIFY_NEAR(
            report_of(with_queue(INFINITY), "0:0,24:200,30:200,54:0")->verdict.breaking_point.value().value,
            100.0, 1);
    }

    void other_troubles_are_named_for_what_they_are() {
        VERIFY_CONTAINS(report_of({.error_share = 0.2}, "0:0,60:70")->wording.detail,
                        "did not grow with the load");
        VERIFY_CONTAINS(report_of({.stall_at_s = 30, .stall_for_s = 2}, "0:0,60:70")->wording.detail,
                        "stalled at 30 s");
        VERIFY_CONTAINS(report_of({.login_ends_s = 40}, "0:0,60:70")->wording.detail, "login");
        VERIFY_NEAR(
            report_of({.queue = 50, .error_share = 0.05, .stall_at_s = 10, .stall_for_s = 2}, "0:0,60:200")
                ->verdict.breaking_point.value()
                .value,
            95.0, 2);
    }

    void a_fault_that_was_always_there_is_named_and_is_no_symptom_of_overload() {
        const SharedReport faulty = report_of({.queue = 20, .error_share = 0.6}, "0:0,60:160");
        VERIFY_NEAR(faulty->verdict.breaking_point.value().value, 40.0, 4);
        VERIFY_CONTAINS(faulty->wording.detail, "rejects with 503");
        VERIFY_CONTAINS(faulty->wording.detail, "Even at the lightest load");
        QVERIFY(!report_of(with_queue(20), "0:0,60:160")->wording.detail.contains("lightest load"));
    }

    void thin_evidence_gets_the_run_to_try_next() {
        const SharedReport overloaded =
            report_of({.backends = {{64, 0.005}}, .limit_per_s = 100}, "0:300,20:300");
        VERIFY_NEAR(overloaded->verdict.breaking_point.value().value, 100.0, 1);
        VERIFY_CONTAINS(overloaded->wording.detail, "ramp from 0 to 200 VU/s");
        const SharedReport thirty = report_of({}, "0:3,10:3");
        QCOMPARE(thirty->verdict.at_least, 3.0);
        VERIFY_CONTAINS(thirty->wording.detail, "ramp to");
        const SharedReport brief = report_of({.backends = {{8, 0.02}}, .queue = 200}, "0:0,6.8:450,8.5:1200");
        VERIFY_NEAR(brief->verdict.breaking_point.value().value, 400.0, 12);
        VERIFY_CONTAINS(report_of({.queue = 200}, "0:50,10:50,10:400,11:400")->wording.detail,
                        "ramp more slowly");
        QCOMPARE(key_of(report_of({}, "0:1,10:1")->verdict.kind), "too_little_data");
    }

    void a_run_that_never_broke_predicts_nothing_above_what_it_tried() {
        const Predictor predictor = predictor_of(*report_of({}, "0:0,30:60")).value();
        const Prediction within = predict(predictor, profile("0:60,10:60"), Client(Patience{10}));
        QVERIFY(!within.unknown_from_s);
        QCOMPARE(within.chosen().total().ok, 600.0);
        VERIFY_NEAR(predict(predictor, profile("0:0,20:120"), Client(Patience{10})).unknown_from_s.value(),
                    10.0, 0.01);
    }

    void every_model_accounts_for_every_vu() {
        const Predictor predictor = predictor_of(*report_of({.service = SimulatedServer::Service::Exponential,
                                                             .slowdown = 0.005,
                                                             .error_share = 0.02},
                                                            "0:0,60:200"))
                                        .value();
        QCOMPARE(predictor.fits.size(), models().size());
        QCOMPARE(to_predictor(forecast_from_json(forecast_to_json(to_forecast(predictor))).value()),
                 predictor);
        for (const Shape& shape : shapes()) {
            for (const auto& [length_s, peak] : {std::pair(0.3, 50.0), {33.3, 250}, {400, 1e6}}) {
                const Profile load = shape.outline.scaled(length_s, peak);
                for (const Simulation& each : predict(predictor, load, Client(Patience{2})).simulations) {
                    VERIFY_NEAR(each.total().ok + each.total().failed, load.area(), 1e-6 * load.area());
                    QVERIFY(std::ranges::all_of(each.seconds, [](const SimulatedSecond& second) {
                        return second.ok >= 0 && second.failed >= 0;
                    }));
                }
            }
        }
    }

    void the_pool_model_is_erlang_b() {
        // Ten workers offered five workers' worth of load lose 1.838%, by the recursion for whole numbers.
        const Fit pool{find_model("pool"), {.capacity = 100, .workers = 10}};
        VERIFY_NEAR(simulate(pool, profile("0:50,1:50"), Client(Patience{10})).total().error_rate().value(),
                    0.018385, 1e-6);
        QCOMPARE(simulate({pool.model, {.capacity = 100, .workers = 5000}}, profile("0:0,5:1"),
                          Client(Patience{10}))
                     .total()
                     .failed,
                 0);
    }

    void doubling_the_capacity_halves_the_wait() {
        const Predictor doubled =
            altered(predictor_of(*report_of(with_queue(100), "0:0,60:200")).value(), {.capacity = 2});
        const Simulation faster = predict(doubled, profile("0:400,20:400"), Client(Patience{10})).chosen();
        VERIFY_NEAR(faster.seconds.at(10).ok, 200.0, 1);
        VERIFY_NEAR(faster.seconds.at(10).wait_ms, 500.0, 20);
    }

    void an_event_gets_its_dip_and_recovery_and_is_no_knee() {
        Plan plan = plan_for("localhost", "0:50,40:50");
        plan.events = {{5, "harmless"}, {20, "freeze"}};
        const SharedReport report = analyse(SimulatedServer{.stall_at_s = 20, .stall_for_s = 3}.run(plan, 0));
        QCOMPARE(describe(report->events.at(0)), "\"harmless\" at 5 s: no effect.");
        QCOMPARE(report->events.at(1).dip, 1.0);
        // 3 s frozen, and 150 waiting VUs drain at 50 a second.
        VERIFY_NEAR(report->events.at(1).recovery_s.value(), 6.0, 1);
        const SharedReport dead = analyse(SimulatedServer{.stall_at_s = 20, .stall_for_s = 300}.run(plan, 0));
        QVERIFY(!dead->events.at(1).recovery_s && !dead->verdict.breaking_point);
        QCOMPARE(dead->wording.headline, "Nothing succeeded after 21 s");
    }

    void a_search_that_meets_its_ceiling_says_so() {
        SimulatedProber prober({}, 0);
        const Search found = search_capacity(prober, {60}).value();
        QCOMPARE(key_of(found.verdict.kind), "not_reached");
        QCOMPARE(found.verdict.at_least, 60.0);
        VERIFY_CONTAINS(found.wording.detail, "ceiling");
    }
};

KNEEPOINT_SUITE(VerdictTest)

} // namespace kneepoint::test::verdict_test

#include "verdict_test.moc"
