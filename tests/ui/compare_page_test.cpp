#include "core/store/history.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_server.h"
#include "tests/window_driver/window_driver.h"
#include "ui/charts/time_plot.h"

#include <QListView>
#include <QMenu>
#include <QPlainTextEdit>
#include <QTableWidget>

namespace kneepoint::test::compare_page_test {

class ComparePageTest : public QObject {
    Q_OBJECT

    static void choose(WindowDriver& user, const char* side, int row) {
        auto* list = user.find<QListView>(side);
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualRect(list->model()->index(row, 0)).center());
    }

private slots:
    void two_urls_are_benchmarked_live_and_end_in_a_verdict() {
        const DemoProcess slow({"--service-ms", "100"});
        WindowDriver user;
        const QString fast = request_at(user.plan(), 0).url;
        // Its scenarios and thresholds name steps that a lone URL does not have.
        const QList<QAction*> examples = user.find<QMenu>("examples_menu")->actions();
        (*std::ranges::find(examples, "Shop with &thresholds", &QAction::text))->trigger();
        user.go_to({"Compare", "Benchmark"});
        user.find<QPlainTextEdit>("variants")->setPlainText(slow.url() + '\n' + fast);
        user.type("bench_seconds", "0.2");
        user.click("start_bench");
        QTRY_VERIFY(user.text_of("bench_headline").startsWith("Iteration"));
        VERIFY_CONTAINS(user.text_of("state"), "left");
        QTRY_VERIFY_WITH_TIMEOUT(user.text_of("bench_headline").contains("is better than"), 60'000);
        QCOMPARE(user.find<TimePlot>("iterations_thrpt_chart")->spec().bands.size(), 1);
        QCOMPARE(user.find<QTableWidget>("bench_table_0")->item(1, 2)->text(), "10");
        user.export_to({"All charts as PDF"}, user.file("bench.pdf"));
        QTRY_VERIFY(read_file(user.file("bench.pdf")).startsWith("%PDF"));
    }

    void pasted_numbers_are_compared_and_a_word_is_named() {
        WindowDriver user;
        user.go_to({"Compare", "Numbers"});
        const auto paste = [&](const char* text) {
            on_dialog([text](QWidget& dialog) {
                QTest::keyClicks(dialog.findChild<QWidget*>("pasted_text"), text);
                QTest::keyClick(&dialog, Qt::Key_Return);
            });
            user.click("paste_numbers");
        };
        paste("10,5 11 10,8 10,1");
        paste("12 12,4 11,9 12,2");
        QTRY_VERIFY(user.text_of("numbers_headline").startsWith("Pasted 2 is worse than Pasted 1"));
        user.click("make_baseline");
        QTRY_VERIFY(user.text_of("numbers_headline").startsWith("Pasted 1 is better than Pasted 2"));
        paste("none");
        QTRY_VERIFY(user.text_of("numbers_detail").contains("Pasted 3 holds no numbers"));
    }

    void two_runs_overlay_make_a_trend_and_can_be_repeated() {
        WindowDriver user;
        const Plan plan = plan_for(request_at(user.plan(), 0).url, "0:0,6:1000");
        for (int seed = 0; const int workers : {8, 4}) {
            const QString path = new_run_path(user.workspace().history().folder());
            SimulatedServer{.backends = {{workers, 0.02}}, .queue = 200}.store(plan, seed++, path);
            user.workspace().history().show(read_run_entry(path).value());
        }
        user.go_to({"Compare"});

        choose(user, "baseline_runs", 1);
        choose(user, "candidate_runs", 0);
        QTRY_VERIFY(user.text_of("runs_headline").startsWith("B breaks sooner than A"));
        user.export_to({"Report of this comparison as HTML"}, user.file("both.html"));
        QTRY_VERIFY(read_file(user.file("both.html")).contains("B breaks sooner than A"));
        user.go_to({"Trend"});
        QTRY_VERIFY(user.text_of("trend_headline").startsWith("The breaking point went from"));
        VERIFY_NEAR(user.text_of("trend_headline").section(' ', 5, 5).toDouble(), 400.0, 12);
        VERIFY_NEAR(user.text_of("trend_headline").section(' ', 7, 7).toDouble(), 200.0, 6);
        user.go_to({"Runs"});
        user.click("repeat_b");
        QTRY_VERIFY_WITH_TIMEOUT(user.workspace().history().rowCount() == 4, 60'000);
        user.click("run");
        QVERIFY(user.wait_until_idle());
        QTest::qWait(500);
        QVERIFY(!user.workspace().is_busy());
    }
};

KNEEPOINT_SUITE(ComparePageTest)

} // namespace kneepoint::test::compare_page_test

#include "compare_page_test.moc"
