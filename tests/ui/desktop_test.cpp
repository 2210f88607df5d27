#include "core/plan/plan_file.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"
#include "ui/kit/theme.h"
#include "ui/state/autosave.h"

#include <QListWidget>
#include <QMenu>
#include <QTextBrowser>

namespace kneepoint::test::desktop_test {

class DesktopTest : public QObject {
    Q_OBJECT

private slots:
    void every_example_opens_and_is_answered_by_the_demo_server() {
        WindowDriver user;
        const QList<QAction*> examples = user.find<QMenu>("examples_menu")->actions();
        QCOMPARE(examples.size(), QDir(source_file("resources/examples")).entryList(QDir::Files).size());
        for (QAction* example : examples) {
            example->trigger();
            QCOMPARE(user.workspace().document().name(), example->text().remove('&'));
            VERIFY_OK(check_plan(user.plan()));
            const TriedRequest last = tried(user.plan());
            QCOMPARE(last.fault, "");
            QCOMPARE(last.status, example->text() == "&WebSocket" ? 101 : 200);
        }
    }

    void unsaved_work_comes_back_after_a_crash_and_only_then() {
        WindowDriver user;
        user.type("url", "http://localhost/half-done");
        const QDir folder(user.file("kneepoint/unsaved"));
        QTRY_COMPARE(folder.entryList({"*.json"}, QDir::Files).size(), 1);
        const QString path = folder.entryInfoList({"*.json"}, QDir::Files).first().filePath();
        user.go_to({"Goals"});
        user.type("thresholds_0_1", "20 and then");
        QTRY_VERIFY(read_file(path).contains("and then"));
        QVERIFY(!(QFile::permissions(path) & (QFile::ReadGroup | QFile::ReadOther)));
        const QByteArray left_by_a_crash = read_file(path);
        user.restart();
        QVERIFY(!user.text_of("url").contains("half-done"));
        put_file(path, left_by_a_crash);
        user.restart();
        QCOMPARE(user.text_of("url"), "http://localhost/half-done");
        QVERIFY(user.workspace().document().has_unsaved_work());
        user.go_to({"Goals"});
        QCOMPARE(user.text_of("thresholds_0_1"), "20 and then");
        QVERIFY(user.find("thresholds_fault")->isVisible() && !user.workspace().document().check_drafts());
    }

    void an_unsaved_plan_that_cannot_be_read_is_reported_and_kept() {
        WindowDriver user;
        put_file(user.file("kneepoint/unsaved/cut.json"), "{cut off");
        QString message;
        answer_dialog("OK", &message);
        const Autosave at_next_start(user.workspace(), nullptr);
        QTRY_VERIFY(message.contains("cut.json.unreadable"));
        QCOMPARE(read_file(user.file("kneepoint/unsaved/cut.json.unreadable")), "{cut off");
    }

    void no_export_replaces_a_file_that_the_plan_reads() {
        WindowDriver user;
        put_file(user.file("users.csv"), "user\nann\n");
        user.workspace().document().edit("Data", [&](Plan& plan) { plan.data = {{user.file("users.csv")}}; });
        QString message;
        answer_dialog("OK", &message);
        user.workspace().write(user.file("users.csv"), [] { return "report"; });
        QTRY_VERIFY(message.contains("left alone"));
        QCOMPARE(read_file(user.file("users.csv")), "user\nann\n");
    }

    void a_run_of_the_command_line_is_listed_as_live_until_it_is_killed() {
        WindowDriver user;
        Program program(
            {"run", user.plan().scenarios[0].children[0].request().url, "--profile", "0:20,600:20"});
        RunHistory& history = user.workspace().history();
        QTRY_COMPARE(history.rowCount(), 1);
        QCOMPARE(history.index(0).data(RunHistory::WhenRole), "Running");
        user.window().open(history.index(0).data(RunHistory::PathRole).toString());
        QTRY_VERIFY(user.workspace().chosen_run());
        QVERIFY(!user.find("delete")->isEnabled());
        const std::int64_t sent = user.workspace().chosen_run()->run.totals.sent;
        QTRY_VERIFY(user.workspace().chosen_run()->run.totals.sent > sent);
        program.signal(SIGKILL);
        QTRY_COMPARE(user.workspace().chosen_run()->run.info.state, RunState::Unfinished);
        VERIFY_CONTAINS(history.index(0).data(RunHistory::WhenRole).toString(), "unfinished");
        QVERIFY(user.find("delete")->isEnabled());
    }

    void a_plan_that_was_run_is_kept_for_a_crash_and_quitting_stops_its_load_at_once() {
        WindowDriver user;
        user.type("length", "60");
        user.click("run");
        QTRY_VERIFY(user.workspace().scene().report && user.workspace().scene().report->run.totals.sent > 10);
        QCOMPARE(QDir(user.file("kneepoint/unsaved")).entryList({"*.json"}, QDir::Files).size(), 1);
        answer_dialog("Stop and quit");
        user.window().close();
        QVERIFY(user.workspace().is_stopping() || !user.workspace().is_busy());
    }

    void a_file_that_was_opened_is_offered_again() {
        WindowDriver user;
        QVERIFY(save_plan(plan_for("http://localhost/again", "0:1,9:1"), user.file("a&b.json")));
        user.window().open(user.file("a&b.json"));
        QTRY_COMPARE(user.text_of("url"), "http://localhost/again");
        put_file(user.file("refused.json"), "{}");
        QString refusal;
        answer_dialog("OK", &refusal);
        user.window().open(user.file("refused.json"));
        QTRY_VERIFY(!refusal.isEmpty());
        user.restart();
        auto* recent = user.find<QMenu>("recent_files");
        recent->popup({});
        QTest::keyClick(recent, Qt::Key_1);
        QTRY_COMPARE(user.text_of("url"), "http://localhost/again");
    }

    void the_list_takes_todays_verdict_of_an_old_run_that_is_opened() {
        WindowDriver user;
        RunHistory& history = user.workspace().history();
        QVERIFY(QDir().mkpath(history.folder()));
        const QString path = history.folder() + "/old.kneepoint";
        put_file(path, read_file(source_file("tests/data/format-1.kneepoint")));
        QTRY_COMPARE(history.rowCount(), 1);
        user.window().open(path);
        QTRY_VERIFY(user.workspace().chosen_run());
        QCOMPARE(history.index(0).data(RunHistory::SummaryRole),
                 user.workspace().chosen_run()->wording.headline);
    }

    void a_selected_range_gives_its_own_figures() {
        WindowDriver user;
        user.window().open(source_file("tests/data/format-1.kneepoint"));
        QTRY_VERIFY(user.workspace().scene().report);
        auto* plot = user.find<TimePlot>("load_chart");
        QTest::mousePress(plot, Qt::LeftButton, Qt::ShiftModifier, plot->pixel_of({2, 10}).toPoint());
        QTest::mouseRelease(plot, Qt::LeftButton, Qt::ShiftModifier, plot->pixel_of({5, 10}).toPoint());
        const Series& series = user.workspace().scene().report->run.series;
        QTRY_VERIFY(user.text_of("range_figures")
                        .contains(QString("%1 sent").arg(series[2].sent + series[3].sent + series[4].sent)));
        user.click("show_all");
        QTRY_VERIFY(!user.find("range_figures")->isVisible());
    }

    void a_range_past_the_end_is_not_diluted_by_time_that_was_never_run() {
        const QString path = source_file("tests/data/format-1.kneepoint");
        const Run run = load_run(path).value();
        const RangeSum range = load_range(path, 0, 1000).value();
        QCOMPARE(range.sum.sent, run.totals.sent);
        QCOMPARE(range.ok_per_s(), static_cast<double>(run.totals.completed_here.ok()) / run.info.observed_s);
        VERIFY_CONTAINS(fault_of(load_range(path, 999, 1000)), "Nothing was measured");
    }

    void the_hidden_list_of_runs_stays_hidden_at_the_next_start() {
        WindowDriver user;
        user.press(Qt::Key_F9);
        user.restart();
        user.go_to({"Results"});
        QVERIFY(!user.find("runs")->isVisible());
        user.press(Qt::Key_F9);
        QVERIFY(user.find("runs")->isVisible());
    }

    void the_manual_lists_every_page_and_none_is_empty() {
        WindowDriver user;
        user.press(Qt::Key_F1);
        auto* pages = user.find<QListWidget>("manual_pages");
        QCOMPARE(pages->count(), QDir(source_file("docs")).entryList({"*.md"}, QDir::Files).size());
        QSet<QString> texts;
        for (int i = 0; i < pages->count(); ++i) {
            texts << user.find<QTextBrowser>("manual_text")->toPlainText();
            QTest::keyClick(pages, Qt::Key_Down);
        }
        QCOMPARE(texts.size(), pages->count());
        QVERIFY(!texts.contains(QString()));
    }

    void the_dark_theme_reaches_the_charts_but_not_the_report() {
        WindowDriver user;
        user.find<QAction>("theme_dark")->trigger();
        QTRY_VERIFY(user.find("throughput_chart")->grab().toImage().pixelColor(1, 1).lightness() < 80);
        {
            const LightThemeScope paper;
            QCOMPARE(colour::card.now(), QColor(Qt::white));
        }
        QVERIFY(colour::card.now().lightness() < 80);
        user.find<QAction>("theme_light")->trigger();
        QCOMPARE(colour::card.now(), QColor(Qt::white));
    }
};

KNEEPOINT_SUITE(DesktopTest)

} // namespace kneepoint::test::desktop_test

#include "desktop_test.moc"
