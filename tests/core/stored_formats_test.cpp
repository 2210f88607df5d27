#include "core/plan/plan_file.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

using namespace kneepoint;
using namespace kneepoint::test;

/// The files under tests/data/format-* are never made anew: every later version must open them as they are.
class StoredFormatsTest : public QObject {
    Q_OBJECT

private slots:
    void a_plan_of_format_1_opens_whole() {
        const Plan plan = load_plan(source_file("tests/data/format-1.json")).value();
        VERIFY_OK(check_plan(plan));
        QCOMPARE(plan.scenarios.at(0).weight, 3);
        QCOMPARE(plan.requests.at(1).expect.contains, QStringList{"Hello"});
        QCOMPARE(plan.setup.requests.at(0).extract.at(0).expression, "(o.)");
        QCOMPARE(plan.thresholds.size(), 3U);
        QCOMPARE(plan.events.at(0).name, "deploy");
        QCOMPARE(plan.profile.total_vus(), 1200);
    }

    void a_plan_of_a_newer_format_is_not_saved_over() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("newer.json");
        put_file(path, R"({"version": 2})");
        VERIFY_CONTAINS(fault_of(save_plan(plan_for("localhost", "0:1,9:1"), path)), "newer format");
        QCOMPARE(read_file(path), R"({"version": 2})");
    }

    void a_run_of_format_1_opens_whole_and_is_left_as_it_was() {
        const QString path = source_file("tests/data/format-1.kneepoint");
        const QByteArray before = read_file(path);
        const SharedReport report = analyse(load_run(path).value());
        const Run& stored = report->run;
        QCOMPARE(stored.plan, load_plan(source_file("tests/data/format-1.json")).value());
        QCOMPARE(stored.totals.sent, 1200);
        QVERIFY(accounts_for_every_vu(stored));
        QCOMPARE(outcomes_of(stored, {true, 1}).ok() + outcomes_of(stored, {true, 1}).failed(), 300);
        QCOMPARE(stored.info.agents.size(), 2U);
        QCOMPARE(stored.info.examples.at(0).cause, http_cause(503));
        QCOMPARE(all_passed(report->thresholds), false);
        QVERIFY(load_range(path, 0, 100).value().sum.completed_here.failures ==
                stored.totals.completed_here.failures);
        QCOMPARE(read_file(path), before);
    }
};

QTEST_GUILESS_MAIN(StoredFormatsTest)
#include "stored_formats_test.moc"
