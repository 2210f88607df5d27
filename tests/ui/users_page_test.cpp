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
        user.press(Qt::CTRL | Qt::Key_5);
        const std::vector<Curve> phases = user.find<TimePlot>("phases_chart")->spec().curves;
        QVERIFY(std::ranges::find(phases, "wait", &Curve::label)->points.last().y() >= 20);
        VERIFY_CONTAINS(user.text_of("details_detail"), "ports");

        user.press(Qt::CTRL | Qt::Key_1);
        user.workspace().open(user.file("ramp.kneepoint"));
        QTRY_COMPARE(user.workspace().run_path(), user.file("ramp.kneepoint"));
        VERIFY_CONTAINS(user.text_of("headline"), "Peaks at");
        QCOMPARE(user.find<TimePlot>("scalability_chart")->spec().curves.at(1).label, "USL");
    }

    void the_level_can_be_changed_during_a_run_and_undone_after_it() {
        WindowDriver user;
        const Plan drawn = plan_for(request_at(user.plan(), 0).url, "0:100,60:100");
        user.workspace().start_anew(drawn, "Steady");
        user.click("run");
        QTRY_VERIFY(user.find("level_now")->isVisible());
        user.type("level_now", "250");
        QTRY_COMPARE(total_profile(user.plan()).level_at(59), 250);
        user.mouse_down({30, 50});
        user.mouse_up();
        QTRY_COMPARE(total_profile(user.plan()).level_at(59), 50);
        const auto has_sent_a_second_at_50 = [&] {
            const Run& so_far = user.workspace().scene().report->run;
            const auto last = static_cast<int>(so_far.info.observed_s) - 1;
            return last >= 0 && so_far.profile.level_at(last) == 50 && so_far.series.at(last).sent == 50;
        };
        QTRY_VERIFY(has_sent_a_second_at_50());
        user.click("run");
        QVERIFY(user.wait_until_idle());
        user.press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(user.plan(), drawn);
    }

    void the_settings_reach_the_plan_and_bad_text_blocks_the_run() {
        WindowDriver user;
        user.press(Qt::CTRL | Qt::Key_3);
        QTest::keyClick(user.find("http"), Qt::Key_Down);
        QTest::keyClick(user.find("connections"), Qt::Key_Down);
        user.type("resolve", "a.test=::1; b.test=127.0.0.2");
        QVERIFY(user.plan().http == HttpVersion::Http2 && user.plan().connection_per_vu &&
                user.plan().resolve.size() == 2);
        user.press(Qt::CTRL | Qt::Key_2);
        user.type("think_s", "soon");
        user.press(Qt::CTRL | Qt::Key_1);
        user.click("run");
        QVERIFY(!user.workspace().is_busy() && user.find("think_s_fault")->isVisible());
        user.type("think_s", "1-3");
        QCOMPARE(request_at(user.plan(), 0).think, (Think{1, 3}));
    }
};

KNEEPOINT_SUITE(UsersPageTest)

} // namespace kneepoint::test::users_page_test

#include "users_page_test.moc"
