#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"

#include <QPlainTextEdit>
#include <QTableWidget>
#include <QTreeWidget>

namespace kneepoint::test::scenario_page_test {

class ScenarioPageTest : public QObject {
    Q_OBJECT

private slots:
    void a_login_and_a_threshold_are_set_up_run_and_reported() {
        const RecordingServer server([](const QByteArray& request) {
            return request.startsWith("POST /login")
                       ? respond_with(R"({"token": "abc123"})")
                       : respond_with("<b>no</b>", {}, request.contains("Bearer abc123") ? 200 : 401);
        });
        WindowDriver user;
        user.workspace().start_anew(plan_for(server.url("/orders"), "0:30,1:30"), "Shop");
        user.press(Qt::CTRL | Qt::Key_2);
        QTest::keyClicks(user.find("auth_kind"), "Be");
        user.type("auth", "${token}");
        user.click("try_once");
        QTRY_VERIFY(user.text_of("auth_fault").contains("${token} is not known"));
        user.click("add_setup");
        user.type("url", server.url("/login"));
        QTest::keyClick(user.find("body_kind"), Qt::Key_Down);
        user.type("form", "user = ann");
        user.type("extract", "token = json $.token");
        user.click("try_once");
        QTRY_COMPARE(user.text_of("response_status"), "All 2 requests succeeded");
        VERIFY_CONTAINS(user.find<QPlainTextEdit>("responses")->toPlainText(), "${token} = abc123");

        user.click("add_scenario");
        user.type("name", "<b>Guest</b>");
        QVERIFY(user.find<QPlainTextEdit>("responses")->toPlainText().isEmpty());
        user.press(Qt::CTRL | Qt::Key_3);
        user.type("thresholds", "error_rate < 1%");
        user.click("run");
        QVERIFY(user.wait_until_idle());
        VERIFY_CONTAINS(user.text_of("detail"), "Threshold failed: Error rate is 50%");
        user.press(Qt::CTRL | Qt::Key_4);
        QCOMPARE(user.find<QTableWidget>("step_results")->item(1, 0)->text(), "Scenario 2: <b>Guest</b>");
        QCOMPARE(user.find<TimePlot>("step_errors_chart")->spec().curves.size(), 2U);
        VERIFY_CONTAINS(user.find<QPlainTextEdit>("examples")->toPlainText(), "<b>no</b>");
        user.export_to({"Report as HTML"}, user.file("report.html"));
        QTRY_VERIFY(read_file(user.file("report.html")).contains("&lt;b&gt;Guest"));
    }

    void editing_keeps_what_the_window_cannot_edit() {
        Plan plan = load_plan(source_file("tests/data/every-step.json")).value();
        WindowDriver user;
        user.workspace().start_anew(plan, "Logic");
        user.press(Qt::CTRL | Qt::Key_2);
        QVERIFY(!user.find<QTreeWidget>("step_list")->findItems("If n > 1", Qt::MatchContains).isEmpty());
        user.click("extract");
        user.press(Qt::CTRL | Qt::Key_Home);
        QTest::keyClicks(user.find("extract"), "all_");
        user.press(Qt::CTRL | Qt::Key_End);
        QTest::keyClicks(user.find("extract"), "c");
        user.type("expect", "status 201");
        user.press(Qt::CTRL | Qt::Key_3);
        user.type("variables", "base = http://127.0.0.1:3\ntags = [\"c\"]\nn = 2");
        Request& first = request_at(plan, 0);
        first.extract[0].name = "all_ids";
        first.extract[1].expression = "(a)(b)c";
        first.expect.status = {201};
        plan.variables[0].value = "http://127.0.0.1:3";
        plan.variables[1].value = Value::List{"c"};
        QCOMPARE(plan_to_json(user.workspace().document().plan(), {}), plan_to_json(plan, {}));
    }

    void refused_text_is_not_lost_to_another_step() {
        WindowDriver user;
        user.press(Qt::CTRL | Qt::Key_2);
        user.click("add_step");
        user.type("expect", "contain Hello");
        auto* list = user.find<QTreeWidget>("step_list");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualItemRect(list->topLevelItem(1)).center());
        user.click("add_step");
        QTRY_COMPARE(list->currentItem(), list->topLevelItem(2));
        QCOMPARE(step_count(user.plan()), 2U);
        QCOMPARE(user.find<QPlainTextEdit>("expect")->toPlainText(), "contain Hello");
        QVERIFY(user.find("expect_fault")->isVisible());
        QVERIFY(user.find("think_s")->y() > user.find("expect_fault")->geometry().bottom());
        QVERIFY(user.find("think_s")->geometry().bottom() < user.find("redirects")->y());
    }

    void spaces_at_a_values_ends_survive_an_edit_of_its_box() {
        WindowDriver user;
        Plan plan = user.plan();
        request_at(plan, 0).expect.contains = QStringList{" Hello ", "a\nb\n"};
        user.workspace().start_anew(plan, "Spaces");
        user.press(Qt::CTRL | Qt::Key_2);
        QTest::keyClicks(user.find("expect"), "lacks x");
        QTest::keyClick(user.find("expect"), Qt::Key_Return);
        QCOMPARE(request_at(user.plan(), 0).expect.lacks, QStringList{"x"});
        QCOMPARE(request_at(user.plan(), 0).expect.contains, request_at(plan, 0).expect.contains);
    }

    void a_body_comes_back_when_its_kind_is_chosen_again() {
        WindowDriver user;
        user.press(Qt::CTRL | Qt::Key_2);
        QTest::keyClicks(user.find("body"), "hello");
        QTest::keyClick(user.find("body_kind"), Qt::Key_Down);
        QTest::keyClicks(user.find("form"), "a = 1");
        QVERIFY(request_at(user.plan(), 0).body == RequestBody(FormBody{{{"a", "1"}}}));
        QTest::keyClick(user.find("body_kind"), Qt::Key_Up);
        QCOMPARE(body_text_of(request_at(user.plan(), 0)), "hello");
    }

    void a_threshold_follows_a_step_that_is_renamed() {
        WindowDriver user;
        user.workspace().start_anew(plan_of("{'requests': [{'name': 'Pay', 'url': '@/'}, {'url': '@/'}], "
                                            "'profile': {'points': '0:1,1:1'}, "
                                            "'thresholds': {'p95_ms': {'limit': 9, 'step': 'Pay'}}}",
                                            "localhost"),
                                    "Shop");
        user.press(Qt::CTRL | Qt::Key_2);
        user.type("name", "Check out");
        VERIFY_CONTAINS(user.find<QPlainTextEdit>("thresholds")->toPlainText(), "step Check out");
    }

    void each_scenario_has_its_own_drawn_profile() {
        WindowDriver user;
        user.press(Qt::CTRL | Qt::Key_2);
        user.click("add_scenario");
        QTest::keyClick(user.find("scenario_load"), Qt::Key_Down);
        user.press(Qt::CTRL | Qt::Key_1);
        user.type("peak", "100");
        QCOMPARE(curve_of(load_of(user.plan(), 1)).peak(), 100);
        QCOMPARE(total_profile(user.plan()).peak(), 500);
        QTest::keyClick(user.find("drawn_scenario"), Qt::Key_Up);
        QCOMPARE(user.text_of("peak"), "400 VU/s");
        user.press(Qt::CTRL | Qt::Key_2);
        user.click("remove_step");
        QCOMPARE(total_profile(user.plan()).peak(), 100);
    }
};

KNEEPOINT_SUITE(ScenarioPageTest)

} // namespace kneepoint::test::scenario_page_test

#include "core/plan/plan_file.h"
#include "scenario_page_test.moc"
