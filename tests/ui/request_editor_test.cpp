#include "core/plan/plan_file.h"
#include "tests/support/checks.h"
#include "tests/support/journey_server.h"
#include "tests/support/plans.h"
#include "tests/support/protocol_servers.h"
#include "tests/support/suite.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"
#include "ui/kit/row_table.h"

#include <QPlainTextEdit>
#include <QTabWidget>

namespace kneepoint::test::request_editor_test {

class RequestEditorTest : public QObject {
    Q_OBJECT

    static Plan two_steps() {
        return plan_of("{'requests': [{'url': '@/a'}, {'url': '@/b'}], 'profile': {'points': '0:1,1:1'}}",
                       "localhost");
    }

private slots:
    void a_conversation_and_a_call_are_built_and_tried() {
        const PythonServer sockets("sockets.py");
        const PythonServer shop("grpc_shop.py");
        WindowDriver user;
        user.workspace().start_anew(plan_for(sockets.url("/login"), "0:1,1:1"), "Chat");
        user.go_to({"Requests"});
        take_from_menu("Call by gRPC");
        user.click("add_step");
        user.type("url", shop.url());
        user.click("list_methods");
        QTRY_VERIFY(user.find("grpc_method")->isEnabled());
        user.choose("grpc_method", "shop.v1.Shop/Get");
        QCOMPARE(request_at(user.plan(), 1).url, shop.url("/shop.v1.Shop/Get"));
        VERIFY_CONTAINS(body_text_of(request_at(user.plan(), 1)), "itemId");

        take_from_menu("WebSocket");
        user.click("add_step");
        user.type("url", sockets.url("/chatty"));
        user.click_row("step_tree", "a message");
        user.type("message", "7");
        user.go_to({"Await"});
        user.find<RowTable>("await")->append({"0", "", "reply"});
        QCOMPARE(request_at(user.plan(), 3).message.await.value().contains, {"reply"});
        user.click("try_once");
        QTRY_VERIFY(user.workspace().trial().outcome_of(step_at(user.plan(), 3)) != nullptr);
        const auto responses = user.workspace().trial().responses();
        QCOMPARE(first_failure(*responses), nullptr);
        QCOMPARE(responses->back().content.body, R"({"type": "reply", "to": 7})");
        const QByteArray saved = plan_to_json(user.plan(), {});
        QCOMPARE(plan_to_json(plan_from_json(saved, {}).value(), {}), saved);
    }

    void a_login_and_a_goal_are_set_up_run_and_reported() {
        const RecordingServer server([](const QByteArray& request) {
            return request.startsWith("POST /login")
                       ? respond_with(R"({"token": "abc123"})")
                       : respond_with("<b>no</b>", {}, request.contains("Bearer abc123") ? 200 : 401);
        });
        WindowDriver user;
        user.workspace().start_anew(plan_for(server.url("/orders"), "0:30,1:30"), "Shop");
        user.go_to({"Requests", "Login"});
        user.choose("auth_kind", "Bearer");
        user.type("auth", "${token}");
        user.click("try_once");
        QTRY_VERIFY(user.text_of("auth_fault").contains("${token} is not known"));

        user.click_row("step_tree", "Set-up");
        user.press(Qt::Key_Insert);
        user.write("login");
        user.go_to({"Body"});
        user.choose("body_kind", "A form");
        user.type("form_0_0", "user");
        user.go_to({"Extract"});
        user.type("extract_0_0", "token");
        user.type("extract_0_2", "$.token");
        user.click("try_once");
        QTRY_COMPARE(user.text_of("trial_summary"), "All 2 requests succeeded");

        take_from_menu("Another scenario");
        user.click("add_step");
        user.click_row("step_tree", "Scenario 2");
        user.type("name", "<b>Guest</b>");
        user.go_to({"Goals"});
        user.choose("thresholds_0_0", "Error rate");
        user.type("thresholds_0_1", "1");
        user.click("run");
        QVERIFY(user.wait_until_idle());
        VERIFY_CONTAINS(user.answer("goals_answer"), "Error rate is 50%");

        user.go_to({"Requests"});
        const auto* table = user.find<QAbstractItemView>("step_results");
        QCOMPARE(row_with(*table, "<b>Guest</b>").siblingAtColumn(1).data(), "15");
        QCOMPARE(row_with(*table, "<b>Guest</b>").siblingAtColumn(3).data(), "100%");
        user.click_row("step_results", "<b>Guest</b>");
        for (int column = 0; column < 3; ++column) {
            user.press(Qt::Key_Right);
        }
        user.press(Qt::Key_Space);
        QCOMPARE(table->model()->index(0, 3).data(), "100%");
        user.go_to({"Errors"});
        QCOMPARE(user.text_of("errors_headline"), "15 of 30 VUs failed");
        VERIFY_CONTAINS(user.find<QPlainTextEdit>("examples")->toPlainText(), "<b>no</b>");
        user.export_to({"Report as HTML"}, user.file("report.html"));
        QTRY_VERIFY(read_file(user.file("report.html")).contains("&lt;b&gt;Guest"));
        VERIFY_CONTAINS(read_file(user.file("report.html")), "Failed: 1 of 1 goals missed");
    }

    void every_table_writes_back_just_what_it_shows() {
        const Plan plan = load_plan(source_file("tests/data/every-step.json")).value();
        WindowDriver user;
        user.workspace().start_anew(plan, "Logic");
        int tables = 0;
        const auto write_back = [&] {
            for (RowTable* table : user.window().findChildren<RowTable*>()) {
                if (table->isVisible()) {
                    emit table->edited();
                    ++tables;
                }
            }
        };
        for (const char* page : {"Data", "Goals", "Settings", "Requests"}) {
            user.go_to({page});
            write_back();
        }
        auto* parts = user.find<QTabWidget>("request_tabs");
        visit_nodes(plan, [&](const Node& node) {
            user.workspace().document().choose(node.id);
            for (int part = 0; part < parts->count(); ++part) {
                parts->setCurrentIndex(part);
                write_back();
            }
        });
        QVERIFY(tables > 30);
        VERIFY_OK(user.workspace().document().check_drafts());
        QCOMPARE(plan_to_json(user.plan(), {}), plan_to_json(plan, {}));
    }

    void a_draft_stays_with_its_step_and_hides_nothing() {
        WindowDriver user;
        user.workspace().start_anew(two_steps(), "Two");
        user.go_to({"Requests", "Checks"});
        user.type("expect_0_2", "2oo");
        QVERIFY(user.find("expect_fault")->isVisible());
        let_layouts_settle();
        QVERIFY(user.find("expect_fault")->y() > user.find("expect")->geometry().bottom());
        user.click_row("step_tree", "/b");
        QVERIFY(user.text_of("expect_0_2").isEmpty() && !user.find("expect_fault")->isVisible());
        user.go_to({"Load"});
        user.click("run");
        QVERIFY(!user.workspace().is_busy() && user.find("expect_fault")->isVisible());
        QCOMPARE(user.text_of("expect_0_2"), "2oo");
    }

    void removing_a_faulty_row_leaves_the_others_whole() {
        WindowDriver user;
        user.go_to({"Goals"});
        user.type("thresholds_0_1", "500");
        user.type("thresholds_1_1", "12x");
        user.type("thresholds_2_1", "900");
        user.click("thresholds_1_remove");
        user.click("thresholds_0_1");
        user.press(Qt::CTRL | Qt::Key_Minus);
        QCOMPARE(user.plan().thresholds.size(), 1U);
        QCOMPARE(user.text_of("thresholds_0_1"), "900");
        QCOMPARE(user.find("thresholds_0_1")->height(), user.find("thresholds_0_1")->sizeHint().height());
    }

    void typing_in_two_steps_is_two_undo_steps() {
        WindowDriver user;
        user.workspace().start_anew(two_steps(), "Two");
        user.go_to({"Requests", "Headers"});
        user.type("headers_0_0", "X-First");
        user.click_row("step_tree", "/b");
        user.type("headers_0_0", "X-Second");
        user.press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(request_at(user.plan(), 0).headers.at(0).name, "X-First");
        QVERIFY(request_at(user.plan(), 1).headers.empty() && user.text_of("headers_0_0").isEmpty());
    }

    void the_query_table_and_the_url_follow_each_other() {
        const JourneyServer server;
        WindowDriver user;
        user.go_to({"Requests"});
        user.type("url", server.url() + "/find?page=2&q=a%20b");
        QCOMPARE(user.text_of("query_1_1"), "a b");
        user.type("query_1_1", "R&D 100%");
        user.click("send");
        QVERIFY(user.wait_until_idle());
        QCOMPARE(server.targets(), "/find?page=2&q=R%26D%20100%25");
    }

    void a_value_is_completed_after_its_opening() {
        WindowDriver user;
        user.go_to({"Data"});
        user.type("variables_0_0", "basket");
        user.press(Qt::CTRL | Qt::Key_L);
        user.write("localhost/${bas");
        user.press(Qt::Key_Return);
        QCOMPARE(request_at(user.plan(), 0).url, "localhost/${basket}");
        user.write("/${basket}");
        user.press(Qt::Key_Tab);
        QCOMPARE(request_at(user.plan(), 0).url, "localhost/${basket}/${basket}");
    }

    void rows_are_tried_on_the_last_response_as_they_are_typed() {
        const RecordingServer server([](const QByteArray&) {
            return respond_with(R"({"items": [{"id": 7}, {"id": 8}], "a.b": "paid"})");
        });
        WindowDriver user;
        user.go_to({"Requests"});
        user.type("url", server.url());
        user.click("send");
        QTRY_VERIFY(user.find<QAbstractItemView>("response_values")->model()->rowCount() > 0);
        take_from_menu("Check that it is");
        user.click_row("response_values", "a.b", Qt::RightButton);

        QTRY_VERIFY(user.text_of("expect_0_remark").startsWith("✓"));
        user.type("expect_0_2", "sent");
        QTRY_COMPARE(user.text_of("expect_0_remark"), "✗ It has \"paid\".");
        user.go_to({"Extract"});
        user.type("extract_0_0", "id");
        user.type("extract_0_2", "$.items[1].id");
        QTRY_COMPARE(user.text_of("extract_0_remark"), "✓ 8");
        QCOMPARE(server.requests().size(), 1);
    }

    void send_stops_at_the_chosen_step_and_try_marks_each() {
        const JourneyServer server;
        WindowDriver user;
        user.workspace().start_anew(
            server.plan("{'url': '@/a'}, {'chance': 0, 'then': [{'url': '@/b'}]}, {'url': '@/status/500'}"),
            "Steps");
        user.go_to({"Requests"});
        user.click_row("step_tree", "/b");
        user.click("send");
        QVERIFY(user.wait_until_idle());
        QCOMPARE(server.targets(), "/a /b");
        user.click("try_once");
        QVERIFY(user.wait_until_idle());
        const auto said_of = [&](const char* step) {
            return row_with(*user.find<QAbstractItemView>("step_tree"), step)
                .data(Qt::AccessibleTextRole)
                .toString();
        };
        VERIFY_CONTAINS(said_of("/a"), "200 OK");
        VERIFY_CONTAINS(said_of("/status"), "The status is 500");
        VERIFY_CONTAINS(user.text_of("url"), "/b");
    }

    void a_body_comes_back_when_its_kind_is_chosen_again() {
        WindowDriver user;
        user.go_to({"Requests", "Body"});
        user.type("body", "hello");
        user.choose("body_kind", "A form");
        user.type("form_0_0", "a");
        user.type("form_0_1", " 1 ");
        QVERIFY(request_at(user.plan(), 0).body == RequestBody(FormBody{{{"a", " 1 "}}}));
        user.choose("body_kind", "Text");
        QCOMPARE(body_text_of(request_at(user.plan(), 0)), "hello");
    }

    void a_goal_follows_a_step_that_is_renamed() {
        WindowDriver user;
        user.workspace().start_anew(plan_of("{'requests': [{'name': 'Pay', 'url': '@/'}, {'url': '@/'}], "
                                            "'profile': {'points': '0:1,1:1'}, "
                                            "'thresholds': {'p95_ms': {'limit': 9, 'step': 'Pay'}}}",
                                            "localhost"),
                                    "Shop");
        user.go_to({"Requests"});
        user.type("name", "Check out");
        user.go_to({"Goals"});
        QCOMPARE(user.find("thresholds_0_2")->property("currentText"), "Check out");
    }
};

KNEEPOINT_SUITE(RequestEditorTest)

} // namespace kneepoint::test::request_editor_test

#include "request_editor_test.moc"
