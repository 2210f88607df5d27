#include "tests/support/checks.h"
#include "tests/support/simulated_server.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"

namespace kneepoint::test::users_page_test {

class UsersPageTest : public QObject {
    Q_OBJECT

private slots:
    void a_ramp_of_users_shows_its_peak_and_where_the_time_went() {
        WindowDriver user;
        QTest::keyClick(user.find("unit"), Qt::Key_Down);
        user.click("ramp");
        user.type("length", "10");
        SimulatedServer{.backends = {{8, 0.02}}}.store(user.plan(), 0, user.file("ramp.kneepoint"));
        user.type("length", "2");
        user.click("run");
        QVERIFY(user.wait_until_idle());
        user.go_to({"Results", "Generator"});
        const std::vector<Curve> phases = user.find<TimePlot>("phases_chart")->spec().curves;
        QVERIFY(std::ranges::find(phases, "wait", &Curve::label)->points.last().y() >= 20);
        VERIFY_CONTAINS(user.text_of("generator_detail"), "ports");

        user.go_to({"Overview"});
        user.workspace().open_run(user.file("ramp.kneepoint"));
        QTRY_COMPARE(user.workspace().run_path(), user.file("ramp.kneepoint"));
        VERIFY_CONTAINS(user.answer("capacity_answer"), "Peak throughput");
        QCOMPARE(user.find<TimePlot>("scalability_chart")->spec().curves.at(1).label, "USL");
    }

    void the_level_can_be_changed_during_a_run_and_the_plan_stays() {
        WindowDriver user;
        const Plan drawn = plan_for(request_at(user.plan(), 0).url, "0:100,60:100");
        user.workspace().start_anew(drawn, "Steady");
        user.click("run");
        QTRY_VERIFY(user.find("level_now")->isVisible());
        user.type("level_now", "250");
        QTRY_COMPARE(user.workspace().scene().report->run.profile.level_at(59), 250);
        user.type("level_now", "50");
        const auto has_sent_a_second_at_50 = [&] {
            const Run& so_far = user.workspace().scene().report->run;
            const auto last = static_cast<int>(so_far.info.observed_s) - 1;
            return last >= 0 && so_far.profile.level_at(last) == 50 && so_far.series.at(last).sent == 50;
        };
        QTRY_VERIFY(has_sent_a_second_at_50());
        user.click("run");
        QVERIFY(user.wait_until_idle());

        QCOMPARE(user.plan(), drawn);
    }

    void the_settings_reach_the_plan_and_bad_text_blocks_the_run() {
        WindowDriver user;
        user.go_to({"Design", "Settings"});
        QTest::keyClick(user.find("http"), Qt::Key_Down);
        QTest::keyClick(user.find("connections"), Qt::Key_Down);
        user.type("resolve_0_0", "a.test");
        user.type("resolve_0_1", "::1");
        user.type("resolve_1_0", "b.test");
        user.type("resolve_1_1", "127.0.0.2");
        QVERIFY(user.plan().http == HttpVersion::Http2 && user.plan().connection_per_vu &&
                user.plan().resolve.size() == 2);
        user.go_to({"Requests", "Options"});
        user.type("think_s", "soon");
        user.go_to({"Design", "Load"});
        user.click("run");
        QVERIFY(!user.workspace().is_busy() && user.find("think_s_fault")->isVisible());
        user.type("think_s", "1-3");
        QCOMPARE(request_at(user.plan(), 0).think, (Think{1, 3}));
    }
};

KNEEPOINT_SUITE(UsersPageTest)

} // namespace kneepoint::test::users_page_test

#include "users_page_test.moc"
