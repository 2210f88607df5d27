#include "core/demo/demo_server.h"
#include "core/report/summary_json.h"
#include "core/store/database.h"
#include "core/store/history.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

namespace kneepoint::test::store_test {

class StoreTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;
    QString stored = folder.filePath("it's a run?.kneepoint");
    SharedReport live;

    QString copy_as(const QString& name) {
        QFile::copy(stored, folder.filePath(name));
        return folder.filePath(name);
    }

private slots:
    void initTestCase() {
        const auto server = start_demo_server({.workers = 2, .queue = 10}, 0).value();
        Plan plan = plan_for(server->url(), "0:0,2.5:300");
        request_at(plan, 0).headers = {{"Authorization", "Bearer hunter2"}, {"X-Key", "${env:KEY}"}};
        // In another order than a plan's file has them.
        plan.thresholds = {{"min_capacity", 50},
                           {"error_rate", 0.01, {}, 2},
                           {"p50_ms", 900, {}, 1},
                           {"error_rate", 0.01, {}, 0, 0.5}};
        RunOptions options{"First", stored};
        options.environment.insert("KEY", "hunter3");
        live = run(plan, options);
    }

    void a_stored_run_is_the_run_that_was_watched() {
        const Run loaded = load_run(stored).value();
        QCOMPARE(loaded.info.state, RunState::Finished);
        QCOMPARE(loaded.plan, live->run.plan);
        QVERIFY(loaded.series == live->run.series);
        QVERIFY(loaded.watched == live->run.watched);
        QCOMPARE(summary_json(*analyse(loaded)), summary_json(*live));
    }

    void no_secret_is_stored() { QVERIFY(!read_file(stored).contains("hunter")); }

    void runs_are_listed_renamed_and_deleted() {
        const QString second = copy_as("second.kneepoint");
        put_file(folder.filePath("junk.kneepoint"), "junk");
        QVERIFY(rename_run(second, "'); DROP TABLE run; --"));
        QCOMPARE(read_run_entry(second).value().info.name, "'); DROP TABLE run; --");
        QCOMPARE(list_runs(folder.path()).size(), 3);
        QCOMPARE(std::ranges::count(list_runs(folder.path()), "Cannot be opened", &RunEntry::headline), 1);
        QVERIFY(delete_run(second));
        QCOMPARE(list_runs(folder.path()).size(), 2);
    }

    void a_newer_or_foreign_file_is_refused_and_left_alone() {
        const QString newer = copy_as("newer");
        Database(newer).run("PRAGMA user_version = 99");
        Database(folder.filePath("foreign")).run("CREATE TABLE precious (x)");
        VERIFY_CONTAINS(fault_of(load_run(newer)), "newer Kneepoint");
        VERIFY_CONTAINS(fault_of(load_run(folder.filePath("foreign"))), "not a Kneepoint run");
        for (const QString& path : {newer, folder.filePath("foreign")}) {
            const QByteArray before = read_file(path);
            VERIFY_CONTAINS(fault_of(RunWriter::create(path, {}, live->run.plan)), "left alone");
            QVERIFY(!rename_run(path, "x"));
            QCOMPARE(read_file(path), before);
        }
    }

    void a_damaged_file_gives_no_figures() {
        put_file(folder.filePath("cut"), read_file(stored).left(5000));
        VERIFY_CONTAINS(fault_of(load_run(folder.filePath("cut"))), "damaged");
        const QString garbled = copy_as("garbled");
        Database(garbled).run("UPDATE seconds SET cbor = x'ff00' WHERE second = 1");
        VERIFY_CONTAINS(fault_of(load_run(garbled)), "second 1");
    }
};

KNEEPOINT_SUITE(StoreTest)

} // namespace kneepoint::test::store_test

#include "store_test.moc"
