#include "tests/support/checks.h"
#include "tests/support/journey_server.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"

#include <QClipboard>
#include <QTableView>

namespace kneepoint::test::editor_test {

class EditorTest : public QObject {
    Q_OBJECT

    const Profile first = profile("0:0,20:800,25:800");
    std::unique_ptr<WindowDriver> user;

    const Profile& drawn() { return curve_of(user->plan().load); }

    void type_in_table(int row, int column, const QString& text) {
        auto* table = user->find<QTableView>("point_table");
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(row, column)).center());
        user->press(Qt::Key_F2);
        QTest::keyClicks(QApplication::focusWidget(), text);
        user->press(Qt::Key_Return);
        QCoreApplication::processEvents();
    }

private slots:
    void init() { user = std::make_unique<WindowDriver>(); }
    void cleanup() { user.reset(); }

    void a_click_adds_a_snapped_point_and_a_double_click_only_one() {
        user->drag({10.06, 701}, {10.06, 701});

        QCOMPARE(drawn(), profile("0:0,10:700,20:800,25:800"));
        QTest::mouseDClick(user->window().windowHandle(), Qt::LeftButton, {}, user->pixel_of({5.24, 100}));
        QCOMPARE(drawn().points().size(), 5);
    }

    void a_drag_is_one_undo_step_and_shows_the_total_meanwhile() {
        user->mouse_down({20, 800});
        user->mouse_to({15, 400});
        VERIFY_CONTAINS(user->text_of("totals"), "9,000 VUs");
        user->mouse_up();
        QCOMPARE(drawn(), profile("0:0,15:400,25:800"));
        QVERIFY(user->window().isWindowModified());
        user->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(drawn(), first);
        QVERIFY(!user->window().isWindowModified());
        user->press(Qt::CTRL | Qt::Key_Y);
        QCOMPARE(drawn(), profile("0:0,15:400,25:800"));
    }

    void shift_turns_snapping_off() {
        user->drag({20, 800}, {15.2, 400}, Qt::ShiftModifier);
        VERIFY_NEAR(drawn().points()[1].time_s, 15.2, 0.05);
    }

    void a_point_stops_at_its_neighbour_and_at_zero() {
        user->drag({20, 800}, {27, -100});
        QCOMPARE(drawn(), profile("0:0,25:0,25:800"));
    }

    void escape_cancels_a_drag() {
        user->mouse_down({20, 800});
        user->mouse_to({10, 100});
        user->press(Qt::Key_Escape);
        user->mouse_to({12, 100});
        user->mouse_up();
        QCOMPARE(drawn(), first);
        QCOMPARE(user->workspace().document().undo_stack().count(), 0);
    }

    void arrows_nudge_and_delete_removes_all_but_two() {
        user->drag({20, 800}, {20, 800});
        user->press(Qt::Key_Left);
        QVERIFY(drawn().points()[1].time_s < 20 && drawn().points()[1].level == 800);
        user->press(Qt::Key_Right);
        QCOMPARE(drawn(), first);
        user->press(Qt::Key_Delete);
        user->press(Qt::Key_PageDown);
        user->press(Qt::Key_Delete);
        QCOMPARE(drawn(), profile("0:0,25:800"));
    }

    void the_pencil_replaces_only_the_stretch_that_it_covers() {
        user->click("pencil");
        user->mouse_down({5, 200});
        user->mouse_to({10, 900});
        user->mouse_to({15, 200});
        user->mouse_up();
        VERIFY_NEAR(drawn().level_at(10), 900.0, 25);
        QCOMPARE(drawn().level_at(22), 800);
        QCOMPARE_LE(drawn().points().size(), 8U);
        user->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(drawn(), first);
    }

    void shapes_keep_the_length_and_the_peak() {
        user->type("length", "60");
        user->type("peak", "500");
        for (const char* shape : {"stairs", "trapezoid", "spike", "wave", "ramp"}) {
            const Profile before = drawn();
            user->click(shape);
            QVERIFY(drawn() != before && drawn().duration_s() == 60 && drawn().peak() == 500);
        }
        QCOMPARE(drawn(), profile("0:0,60:500"));
    }

    void a_number_is_taken_whole_or_refused() {
        for (const char* text : {"400,5", "4o0", "-3", "1e99"}) {
            user->type("peak", text);
            QCOMPARE(drawn(), first);
        }
        for (const auto& [text, seconds] :
             {std::pair("2m", 120), {"1:30", 120}, {"1 min 30 s", 90}, {"1,200", 1200}}) {
            user->type("length", text);
            QCOMPARE(drawn().duration_s(), seconds);
        }
        user->type("expected", "0");
        QVERIFY(!user->plan().expected_rate);
    }

    void the_table_takes_exact_values_and_explains_bad_ones() {
        type_in_table(1, 1, "123.25");
        QCOMPARE(drawn(), profile("0:0,20:123.25,25:800"));
        type_in_table(2, 0, "3");
        VERIFY_CONTAINS(user->text_of("profile_fault"), "Point 3");
        user->click("add_point");
        QCOMPARE(drawn(), profile("0:0,20:123.25,25:800,35:800"));
    }

    void the_axis_stays_put_while_points_are_dragged() {
        const QPoint before = user->pixel_of({10, 500});
        user->drag({20, 800}, {20, 950});
        user->drag({25, 800}, {25, 100});
        user->drag({20, 950}, {20, 200});
        QCOMPARE(drawn(), profile("0:0,20:200,25:100"));
        QCOMPARE(user->pixel_of({10, 500}), before);
    }

    void the_load_is_restated_as_requests_and_users() {
        user->workspace().start_anew(
            plan_of("{'profile': {'points': '0:5,10:5'}, 'requests': [{'url': '@/', 'think_s': [1, 3]}, "
                    "{'repeat': 3, 'requests': [{'url': '@/', 'think_s': 1}]}, {'url': '@/'}]}",
                    "localhost"),
            "Steps");
        VERIFY_CONTAINS(user->text_of("totals"), "5 VU/s is 25 requests/s, or about 25 users at once");
    }

    void a_poll_is_restated_only_from_a_run_which_a_new_check_does_not_undo() {
        const JourneyServer server;
        user->workspace().start_anew(
            plan_of("{'profile': {'points': '0:10,0.1:10'}, 'requests': ["
                    "{'until': 'response.status == 200', 'every_s': 0.2, 'requests': [{'url': '@/third', "
                    "'expect': {'status': [200, 503]}}]}]}",
                    server.url()),
            "Poll");
        VERIFY_CONTAINS(user->text_of("totals"), "Only a run can tell");
        user->click("run");
        QVERIFY(user->wait_until_idle());
        user->go_to({"Design", "Requests", "Checks"});
        user->type("expect_0_2", "200-503");
        user->go_to({"Load"});
        VERIFY_CONTAINS(user->text_of("totals"), "10 VU/s is 30 requests/s");
    }

    void another_unit_and_back_leaves_the_load_as_it_was() {
        user->choose("unit", "Users");
        user->choose("unit", "VU/s");
        QCOMPARE(user->text_of("peak"), "800 VU/s");
    }

    void two_columns_are_pasted_or_imported() {
        QGuiApplication::clipboard()->setText("time\tusers\n0\t0\n60\t12,5\n");
        user->drag({20, 800}, {20, 800});
        user->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(drawn(), profile("0:0,60:12.5"));
        put_file(user->file("day.csv"), "0,1\n5,soon\n");
        type_in_dialog(user->file("day.csv"));
        take_from_menu("Import");
        user->click("profile_from_table");
        QTRY_VERIFY(user->text_of("profile_fault").contains("Line 2"));
        user->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(drawn(), first);
    }

    void dragging_the_assumed_capacity_simulates_without_a_run() {
        user->drag({3, user->workspace().assumed_capacity()}, {3, 200});
        QCOMPARE(drawn(), first);
        const Curve& saturation = user->find<TimePlot>("throughput_chart")->spec().curves.front();
        QCOMPARE(saturation.group, "assumed");
        QCOMPARE(value_at(saturation.points, 22).value(), 200.0);
        QCOMPARE(user->workspace().history().rowCount(), 0);
    }

    void charts_share_one_zoom_and_one_cursor() {
        auto* load = user->find<TimePlot>("throughput_chart");
        const auto* errors = user->find<TimePlot>("errors_chart");
        const QPoint place = load->pixel_of({22.4, 100}).toPoint();
        QTest::mouseMove(user->window().windowHandle(), load->mapTo(&user->window(), place));
        QCOMPARE(errors->readings().at(0).value, "320");
        QWheelEvent wheel(place, load->mapToGlobal(place), {}, {0, 360}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(load, &wheel);
        QVERIFY(errors->spec().time == load->spec().time && errors->spec().time.length_s() < 15);
        QTest::mouseDClick(load, Qt::LeftButton);
        QCOMPARE(errors->spec().time.length_s(), 25);
    }
};

KNEEPOINT_SUITE(EditorTest)

} // namespace kneepoint::test::editor_test

#include "editor_test.moc"
