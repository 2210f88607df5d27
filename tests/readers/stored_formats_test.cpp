#include "core/plan/plan_file.h"
#include "core/report/summary_json.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"

#include <QJsonArray>
#include <QTemporaryDir>

namespace kneepoint::test::stored_formats_test {

/// The files under tests/data/format-* are never made anew: every later version must open them as they are.
class StoredFormatsTest : public QObject {
    Q_OBJECT

    /// Every stored run is of the same plan.
    static void verify_is_whole(const Report& report) {
        const Run& stored = report.run;
        QCOMPARE(stored.plan, load_plan(source_file("tests/data/format-1.json")).value());
        QCOMPARE(stored.totals.sent, 1200);
        QVERIFY(accounts_for_every_vu(stored));
        QCOMPARE(all_passed(report.thresholds), false);
    }

private slots:
    void a_plan_of_format_1_opens_whole() {
        const Plan plan = load_plan(source_file("tests/data/format-1.json")).value();
        VERIFY_OK(check_plan(plan));
        QCOMPARE(plan.scenarios.at(0).scenario().weight(), 3);
        QCOMPARE(request_at(plan, 1).expect.contains, QStringList{"Hello"});
        QCOMPARE(plan.setup.children.at(0).request().extract.at(0).expression, "(o.)");
        QCOMPARE(plan.thresholds.size(), 3U);
        QCOMPARE(plan.events.at(0).name, "deploy");
        QCOMPARE(total_profile(plan).total_vus(), 1200);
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
        verify_is_whole(*report);
        QCOMPARE(outcomes_of(stored, {true, 1}).ok() + outcomes_of(stored, {true, 1}).failed(), 300);
        QCOMPARE(stored.info.agents.size(), 2U);
        QCOMPARE(stored.info.examples.at(0).cause, http_cause(503));
        QVERIFY(load_range(path, 0, 100).value().sum.completed_here.failures ==
                stored.totals.completed_here.failures);
        QVERIFY(summary_json(*report).value("steps")[0]["statuses"].isNull());
        QVERIFY(summary_json(*report).value("steps")[0]["bytes_in"].isNull());
        QCOMPARE(read_file(path), before);
    }

    void format_1_gets_its_steps_by_planned_time() {
        const Run stored = load_run(source_file("tests/data/format-1.kneepoint")).value();
        for (const Part part : parts_of(stored.plan)) {
            std::int64_t in_flight = 0;
            double sum_ms = 0;
            for (const Second& second : stored.series) {
                const PartSecond own = part_second(stored, second, part);
                in_flight += own.begun - own.ok - own.failures.total();
                sum_ms += static_cast<double>(own.mean_ms) * own.ok;
                QVERIFY(in_flight >= 0);
            }
            QCOMPARE(in_flight, 0);
            VERIFY_NEAR(sum_ms / outcomes_of(stored, part).ok_latency.sum_ms(), 1, 1e-5);
        }
        // A VU's first step is planned with the VU, which format 1 did record by planned time.
        for (const Second& second : stored.series) {
            const auto begun = [&](Part part) { return part_second(stored, second, part).begun; };
            // 50 ms of the peak load.
            const int allowed = 15;
            VERIFY_NEAR(begun({false, 0}) + begun({false, 2}), second.sent, allowed);
            VERIFY_NEAR(begun({true, 0}) + begun({true, 1}), second.sent, allowed);
        }
    }

    void a_later_run_opens_whole_and_is_left_as_it_was_data() {
        QTest::addColumn<QString>("path");
        for (const char* name : {"format-2", "format-3"}) {
            QTest::newRow(name) << source_file(QString("tests/data/%1.kneepoint").arg(name));
        }
    }

    void a_later_run_opens_whole_and_is_left_as_it_was() {
        QFETCH(const QString, path);
        const QByteArray before = read_file(path);
        const SharedReport report = analyse(load_run(path).value());
        const Run& stored = report->run;
        verify_is_whole(*report);
        for (const Second& second : stored.series) {
            const auto begun = [&](Part part) { return part_second(stored, second, part).begun; };
            QCOMPARE(begun({false, 0}) + begun({false, 2}), second.sent);
            QCOMPARE(begun({true, 0}) + begun({true, 1}), second.sent);
        }
        const QJsonValue pay = summary_json(*report).value("steps")[2];
        QCOMPARE(pay["statuses"], QJsonObject({{"200", pay["ok"]}, {"503", 300 - pay["ok"].toInt()}}));
        QVERIFY(pay["bytes_in"].toInt() > 0 && pay["bytes_out"].toInt() > 0);
        QCOMPARE(read_file(path), before);
    }
};

KNEEPOINT_SUITE(StoredFormatsTest)

} // namespace kneepoint::test::stored_formats_test

#include "stored_formats_test.moc"
