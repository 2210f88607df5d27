#include "core/plan/plan_file.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"

#include <QClipboard>
#include <QListView>
#include <QPlainTextEdit>
#include <QSvgRenderer>

namespace kneepoint::test::window_test {

class WindowTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    std::unique_ptr<WindowDriver> user;

    QString legend_group() { return user->find<TimePlot>("throughput_chart")->spec().curves.back().group; }

    void run_briefly() {
        user->type("url", nginx.url());
        user->type("length", "1");
        user->type("peak", "100");
        user->click("run");
        QVERIFY(user->wait_until_idle());
    }

    void choose_first_run() {
        user->go_to({"Results"});
        auto* list = user->find<QListView>("runs");
        QTRY_VERIFY(list->model()->rowCount() > 0);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, {30, 30});
        QTRY_VERIFY(user->workspace().scene().report);
    }

private slots:
    void init() {
        user = std::make_unique<WindowDriver>();
        nginx.take_log();
    }
    void cleanup() { user.reset(); }

    void a_ramp_drawn_with_the_mouse_finds_the_limit_of_nginx_and_exports() {
        user->type("url", nginx.url("/limited").remove("http://"));
        user->type("expected", "100");
        user->drag({25, 800}, {25, 800});
        user->press(Qt::Key_Delete);
        user->drag({20, 800}, {20, 400});
        QCOMPARE(total_profile(user->plan()), profile("0:0,20:400"));

        user->click("run");
        QTRY_VERIFY(user->workspace().scene().report);
        QCOMPARE(legend_group(), "assumed");
        VERIFY_CONTAINS(user->text_of("state"), "left");
        QTRY_COMPARE(legend_group(), "fitted");
        QVERIFY(user->workspace().is_busy());
        QVERIFY(user->wait_until_idle());
        // nginx lets no more through, and less whenever it is kept waiting for a core.
        const double found = user->workspace().scene().report->verdict.breaking_point.value().value;
        QVERIFY(found <= 206);
        VERIFY_NEAR(user->answer("capacity_answer").section(' ', 2, 2).toDouble(), found, 1);
        VERIFY_CONTAINS(user->text_of("detail"), "headroom");
        QCOMPARE(user->find<TimePlot>("throughput_chart")->spec().curves.front().points.at(19).y(),
                 user->workspace().scene().report->run.series.at(19).completed_here.ok);

        user->export_to({"All charts as PNG"}, user->file("all v1.2"));
        user->export_to({"Errors chart", "Save as SVG"}, user->file("errors.svg"));
        user->export_to({"Load chart", "Save as PDF"}, user->file("load.pdf"));
        user->export_to({"Report as CSV"}, user->file("report.csv"));
        user->export_to({"Latency chart", "Copy"});
        QTRY_COMPARE(sum(csv_column(read_file(user->file("report.csv")), "planned")), 4000);
        QCOMPARE(sum(csv_column(read_file(user->file("report.csv")), "sent")), nginx.take_log().size());
        QVERIFY(QImage(user->file("all v1.2.png")).width() > 2000);
        QVERIFY(QSvgRenderer(user->file("errors.svg")).isValid() &&
                read_file(user->file("errors.svg")).contains("HTTP 503"));
        QVERIFY(read_file(user->file("load.pdf")).startsWith("%PDF"));
        QVERIFY(!QGuiApplication::clipboard()->image().isNull());
    }

    void the_first_run_breaks_the_demo_server_and_stop_keeps_it() {
        user->click("run");
        QTRY_VERIFY(user->answer("capacity_answer").contains(QRegularExpression("may still change: \\d")));
        user->click("run");
        QVERIFY(user->wait_until_idle());
        const Run stored = load_run(user->workspace().run_path()).value();
        QCOMPARE(stored.info.state, RunState::Stopped);
        QVERIFY(analyse(stored)->verdict.breaking_point.value().value <= 420);
    }

    void history_survives_a_restart_and_only_restoring_a_run_changes_the_plan() {
        run_briefly();
        const Plan ran = user->plan();
        user->restart();
        user->click("wave");
        const Plan drawn = user->plan();
        choose_first_run();
        on_dialog([](QWidget& dialog) {
            QTest::keyClicks(dialog.findChild<QWidget*>("run_note"), "pool <b>20</b>");
            dynamic_cast<QDialog&>(dialog).accept();
        });
        user->click("note_run");
        QTRY_COMPARE(user->text_of("headline"), "Note: pool <b>20</b>");
        QCOMPARE(load_run(user->workspace().run_path()).value().info.comment, "pool <b>20</b>");
        user->click("rename");
        QTest::keyClicks(QApplication::focusWidget(), "<i>Smoke</i>");
        user->press(Qt::Key_Return);
        const QString path = user->workspace().run_path();
        QTRY_COMPARE(read_run_entry(path).value().info.name, "<i>Smoke</i>");
        user->click("rerun");
        QTRY_COMPARE(user->workspace().history().rowCount(), 2);
        QVERIFY(user->wait_until_idle());
        QCOMPARE(nginx.take_log().size(), 120);
        QCOMPARE(user->plan(), drawn);
        answer_dialog("Discard");
        user->click("restore_plan");
        QTRY_COMPARE(user->plan(), ran);
        user->go_to({"Results"});
        const QString second = user->workspace().run_path();
        answer_dialog("Delete");
        user->click("delete");
        QTRY_COMPARE(user->workspace().history().rowCount(), 1);
        QVERIFY(!QFile::exists(second) && QFile::exists(path));
    }

    void a_rerun_asks_for_the_secret_that_was_not_stored() {
        user->go_to({"Requests", "Headers"});
        user->type("headers_0_0", "Authorization");
        user->type("headers_0_1", "Bearer hunter2");
        user->go_to({"Design", "Load"});
        run_briefly();
        user->restart();
        choose_first_run();
        type_in_dialog("Bearer hunter2");
        user->click("rerun");
        QTRY_COMPARE(user->workspace().history().rowCount(), 2);
        QVERIFY(user->wait_until_idle());
        QVERIFY(!read_file(user->workspace().run_path()).contains("hunter2"));
    }

    void plans_save_and_open_and_name_the_window() {
        user->click("spike");
        const Plan drawn = user->plan();
        type_in_dialog(user->file("spike"));
        user->press(Qt::CTRL | Qt::Key_S);
        QTRY_COMPARE(user->window().windowHandle()->title(), "spike.json — Kneepoint");
        user->restart();
        type_in_dialog(user->file("spike.json"));
        user->press(Qt::CTRL | Qt::Key_O);
        QTRY_COMPARE(user->plan(), drawn);
    }

    void a_bad_file_or_a_cancelled_question_loses_no_work() {
        user->click("wave");
        const Plan drawn = user->plan();
        answer_dialog("Cancel");
        user->press(Qt::CTRL | Qt::Key_N);
        put_file(user->file("bad.json"), "{\"requests\": [");
        QString message;
        answer_dialog("OK", &message);
        user->workspace().open_plan(user->file("bad.json"));
        QTRY_VERIFY(message.contains("bad.json"));
        QCOMPARE(user->plan(), drawn);
    }

    void try_once_shows_a_real_response() {
        user->type("url", nginx.url("/once"));
        user->type("method", "post");
        user->click("try_once");
        QVERIFY(user->wait_until_idle());
        QVERIFY(user->find("try_once")->hasFocus());
        VERIFY_CONTAINS(user->text_of("response_status"), "200 OK");
        VERIFY_CONTAINS(row_with(*user->find<QAbstractItemView>("response_headers"), "Server")
                            .siblingAtColumn(1)
                            .data()
                            .toString(),
                        "nginx");
        QVERIFY(nginx.take_log().join().contains("POST /once "));
    }

    void faults_show_beside_their_fields_and_nothing_runs() {
        user->type("url", "ftp://localhost");
        user->click("run");
        QVERIFY(user->find("url_fault")->isVisible());
        user->type("url", nginx.url());
        QVERIFY(!user->find("url_fault")->isVisible());
        user->go_to({"Requests", "Headers"});
        user->type("headers_0_1", "no name");
        user->click("run");
        VERIFY_CONTAINS(user->text_of("headers_fault"), "Row 1");
        QVERIFY(!user->workspace().is_busy());
    }

    void the_keys_that_other_programs_use_send_nothing() {
        user->type("url", nginx.url());
        for (const char* page : {"Load", "Requests"}) {
            user->go_to({page});
            user->press(Qt::CTRL | Qt::Key_L);
            for (const QKeyCombination keys :
                 std::initializer_list<QKeyCombination>{Qt::Key_Return, Qt::Key_F5, Qt::CTRL | Qt::Key_B,
                                                        Qt::CTRL | Qt::Key_F, Qt::Key_Return}) {
                user->press(keys);
                QVERIFY(!user->workspace().is_busy() && !user->workspace().trial().is_busy());
            }
        }
        QVERIFY(nginx.take_log().isEmpty());
    }

    void another_machine_is_named_before_anything_is_sent() {
        user->type("url", "shop.invalid/cart");
        QString question;
        answer_dialog("Cancel", &question);
        user->click("run");
        for (const char* words : {"shop.invalid", "800 VU/s", "12,000 VUs"}) {
            VERIFY_CONTAINS(question, words);
        }
        QVERIFY(!user->workspace().is_busy());
    }
};

KNEEPOINT_SUITE(WindowTest)

} // namespace kneepoint::test::window_test

#include "window_test.moc"
