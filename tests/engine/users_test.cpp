#include "core/demo/demo_server.h"
#include "core/engine/arrivals.h"
#include "core/report/summary_json.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_server.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace kneepoint::test::users_test {

class UsersTest : public QObject {
    Q_OBJECT

    static Plan users(const QString& url, const char* points, Think think = {}) {
        Plan plan = plan_for(url, points);
        plan.load = UserLoad{curve_of(plan.load)};
        request_at(plan, 0).think = think;
        return plan;
    }

    static SharedReport simulated(const SimulatedServer& server, const char* points, Think think = {}) {
        return analyse(server.run(users("localhost", points, think), 0));
    }

private slots:
    void a_user_is_present_while_the_rounded_level_says_so() {
        const auto arrivals = make_closed_arrivals(profile("0:0,4:4,6:0,8:0,8:2,9:2"), {});
        for (int user = 0; user < 4; ++user) {
            QCOMPARE(arrivals->next_due(), from_seconds(user + 0.5));
            QCOMPARE(arrivals->take_next(), user);
        }
        QCOMPARE(arrivals->next_due(), Nanos::max());
        QVERIFY(arrivals->stays(1, from_seconds(5)) && !arrivals->stays(2, from_seconds(5)));
        QVERIFY(!arrivals->stays(1, from_seconds(7)));
        QCOMPARE(arrivals->next_due(), from_seconds(8));
        QCOMPARE(arrivals->take_next(), 1);
        QCOMPARE(arrivals->next_due(), Nanos::max());
    }

    void users_wait_for_their_responses_and_think() {
        const auto server = start_demo_server({.workers = 100, .service_ms = 100}, 0).value();
        Plan plan = users(server->url(), "0:10,2:10", {0.35, 0.35});
        plan.threads = 3;
        const Run done = run(plan)->run;
        // Each starts every 0.45 s at most, from its own point of the think time: five times if that is
        // before 0.2 s.
        const Histogram& latency = done.totals.completed_here.ok_latency;
        QVERIFY(latency.count() > 10 && latency.count() <= 46 && latency.min_ms() >= 100);
        // The users' time would not hold their pauses twice.
        QVERIFY(latency.sum_ms() + 350.0 * static_cast<double>(latency.count() - 10) <=
                10 * 1000 * done.info.observed_s);
        QVERIFY(accounts_for_every_vu(done));
    }

    void users_who_start_together_do_not_send_in_waves() {
        // Half of the users at once would be refused.
        const auto server = start_demo_server({.workers = 50, .service_ms = 20, .queue = 0}, 0).value();
        for (const char* points : {"0:100,2:100", "0:0,0.01:100,2:100"}) {
            Plan plan = users(server->url(), points, {1, 1});
            plan.threads = 2;
            const Run done = run(plan)->run;
            QCOMPARE(done.totals.completed_here.failed(), 0);
            QVERIFY(done.totals.sent >= 100);
            // A quarter of them are due in each quarter of a second, and none can start early.
            for (std::int64_t due = 0, started = 0;
                 const std::int64_t planned : done.series.at(0).planned_by_slice) {
                started += planned;
                due += 25;
                QVERIFY(started <= due + 5);
            }
            // Those who wait for their first turn are present too.
            QVERIFY(done.series.at(0).users > 75);
        }
    }

    void users_can_be_made_to_start_together() {
        const auto server = start_demo_server({.workers = 200, .service_ms = 1}, 0).value();
        Plan plan = users(server->url(), "0:100,3:100", {20, 20});
        plan.scenarios.front().scenario().starts_together = true;
        const Run done = run(plan)->run;
        QCOMPARE(done.totals.sent, 100);
        QCOMPARE(done.series.at(2).sent, 0);
    }

    void think_time_within_a_vu_is_no_part_of_its_latency() {
        const auto server = start_demo_server({.workers = 100, .service_ms = 20}, 0).value();
        Plan plan = plan_for(server->url(), "0:20,0.5:20");
        repeat_first_step(plan, 2);
        request_at(plan, 0).think = {1, 1.2};
        const Run done = run(plan)->run;
        QCOMPARE(done.totals.completed_here.ok(), 10);
        QVERIFY(done.info.observed_s > 1.5);
        VERIFY_NEAR(done.totals.completed_here.ok_latency.mean_ms(),
                    outcomes_of(done, {false, 0}).ok_latency.mean_ms() +
                        outcomes_of(done, {false, 1}).ok_latency.mean_ms(),
                    0.01);
    }

    void a_server_peaks_at_its_workers() {
        const QJsonValue summary = summary_json(*simulated({.backends = {{8, 0.04}}}, "0:1,12:24"));
        VERIFY_NEAR(summary["breaking_point"]["rate"].toDouble(), 200.0, 6);
        VERIFY_NEAR(summary["breaking_point"]["users"].toDouble(), 8.0, 1);
        QVERIFY(summary["scalability"]["usl"]["gamma"].isDouble());
    }

    void a_busy_generator_gives_no_peak() {

        Run measured = SimulatedServer().run(users("localhost", "0:1,30:30"), 0);
        for (Second& second : measured.series) {
            second.health.busiest = second.sent > 60 ? 0.97F : 0.5F;
        }
        QCOMPARE(key_of(analyse(measured)->verdict.kind), "generator_limited");
    }

    void a_server_that_slows_with_its_users_is_said_to_fall() {
        const SharedReport report = simulated({.backends = {{8, 0.02}}, .slowdown = 0.02}, "0:1,60:60");
        VERIFY_NEAR(report->verdict.breaking_point.value().value, 390.0, 15);
        VERIFY_CONTAINS(report->wording.detail, "it falls to");
        QVERIFY(!report->wording.detail.contains("only wait"));
        QVERIFY(report->verdict.scalability->usl.value().beta > 0);
    }

    void a_fast_ramp_with_long_pauses_gives_the_steady_users_and_no_impossible_usl() {
        const SharedReport report = simulated({.backends = {{8, 0.02}}}, "0:1,20:1000", {1, 1});
        const Scalability& found = report->verdict.scalability.value();
        VERIFY_NEAR(found.knee.value().users, 408.0, 15);
        QVERIFY(found.usl.value().gamma > 1.1 && !found.usl_fits);
    }

    void the_usl_fit_gives_its_coefficients_back() {
        const Usl truth{0.05, 2e-7, 12};
        std::vector<ScalePoint> points;
        for (const double count : {1, 10, 100, 1000, 5000, 10000}) {
            points.push_back({count, truth.at(count)});
        }
        VERIFY_NEAR(fit_usl(points).value().alpha, 0.05, 1e-4);
        VERIFY_NEAR(fit_usl(points)->peak_users().value(), std::sqrt(0.95 / 2e-7), 5);
    }

    void the_usl_fit_matches_scipy_on_published_data() {
        const QJsonObject sets =
            QJsonDocument::fromJson(read_file(shared_file("oracle/usl.json")))["datasets"].toObject();
        if (sets.isEmpty()) {
            QSKIP("../shared is absent.");
        }
        for (const QJsonValue set : sets) {
            std::vector<ScalePoint> points;
            for (qsizetype i = 0; i < set["N"].toArray().size(); ++i) {
                points.push_back({set["N"][i].toDouble(), set["X"][i].toDouble()});
            }
            const Usl law = fit_usl(points).value();
            for (const auto& [key, value] :
                 {std::pair("alpha", law.alpha), {"beta", law.beta}, {"gamma", law.gamma}}) {
                VERIFY_NEAR(value, set["scipy"][key].toDouble(), 1e-3 * value);
            }
        }
    }

    void a_level_set_by_hand_is_applied_and_stored() {
        Nginx nginx;
        const QTemporaryDir folder;
        for (const bool closed : {false, true}) {
            Plan plan = plan_for(nginx.url(), "0:10,60:10");
            plan.load = make_load(closed ? Unit::Users : Unit::Rate, curve_of(plan.load));
            request_at(plan, 0).think = {1, 1};
            plan.threads = 2;
            const auto hand = std::make_shared<ManualLevel>();
            // Raises the level until it shows, and then watches one whole second back on the profile.
            StopFlag stop;
            int calm_second = 0;
            const auto steer = [&](const SharedReport& report) {
                const Run& so_far = report->run;
                const bool has_shown =
                    std::ranges::any_of(so_far.series, [](const Second& each) { return each.sent > 50; });
                hand->set(has_shown ? std::nullopt : std::optional(100.0));
                const int last = static_cast<int>(so_far.info.observed_s) - 1;
                if (!stop && has_shown && last > 1 && so_far.profile.from(last - 0.5).peak() == 10) {
                    calm_second = last;
                    stop = true;
                }
            };
            const auto outcome =
                execute_run(plan, {.store_path = folder.filePath("run"), .manual_level = hand}, stop, steer);
            const Run stored = load_run(folder.filePath("run")).value();
            QVERIFY(stored.info.steered && stored.plan == outcome.value().report->run.plan);
            QCOMPARE(stored.info.state, RunState::Stopped);
            QCOMPARE(stored.profile.peak(), 100);
            QCOMPARE(stored.profile.level_at(calm_second), 10);
            QVERIFY(stored.series.at(calm_second).sent > 0 && stored.series.at(calm_second).sent <= 10);
            QCOMPARE(nginx.take_log().size(), stored.totals.sent);
            QVERIFY(accounts_for_every_vu(stored));
        }
    }

    void limits_are_refused_with_the_cure() {
        VERIFY_CONTAINS(fault_of(check_plan(users("localhost", "0:0,5:2000000"))), "at most");
        VERIFY_CONTAINS(fault_of(check_plan(users("localhost", "0:0.3,50:0.3"))), "never has a user");
        VERIFY_CONTAINS(fault_of(check_plan(users("localhost", "0:1,5:1", {3, 1}))), "lower end");
        Plan mistyped = users("localhost", "0:1,5:1");
        mistyped.resolve["locahost"] = QStringList("::1");
        VERIFY_CONTAINS(fault_of(check_plan(mistyped)), "No request goes to");
        QCOMPARE(parse_think("500ms - 2 s").value(), (Think{0.5, 2}));
        VERIFY_CONTAINS(fault_of(parse_think("-1")), "not a think time");
    }
};

KNEEPOINT_SUITE(UsersTest)

} // namespace kneepoint::test::users_test

#include "users_test.moc"
