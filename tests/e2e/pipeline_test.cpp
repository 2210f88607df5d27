#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <QJsonArray>
#include <QXmlStreamReader>

namespace kneepoint::test::pipeline_test {

class PipelineTest : public QObject {
    Q_OBJECT

    Nginx nginx_;
    QTemporaryDir folder_;

    Ended run_with(const QString& url, const QString& points, const QStringList& thresholds,
                   QStringList more = {}) {
        for (const QString& each : thresholds) {
            more << "--threshold" << each;
        }
        return test::kneepoint(QStringList{"run", url, "--profile", points, "--json"} + more);
    }

private slots:
    void thresholds_set_the_exit_status_and_the_junit_file() {
        const QString junit = folder_.filePath("junit.xml");
        const QString stored = folder_.filePath("run.kneepoint");
        const Ended failed =
            run_with(nginx_.url("/limited"), "0:400,2:400", {"error_rate < 1%", "min_capacity > 100"},
                     {"--junit", junit, "--out", stored, "--name", "<a>\x01&"});
        QCOMPARE(failed.status, 1);
        QCOMPARE(failed.json()["thresholds"][0]["passed"], false);
        QCOMPARE(failed.json()["thresholds"][0]["value"], failed.json()["error_rate"]);
        QStringList elements;
        QXmlStreamReader xml(read_file(junit));
        while (!xml.atEnd()) {
            elements << (xml.readNext() == QXmlStreamReader::StartElement ? xml.name().toString()
                                                                          : QString());
        }
        QVERIFY(!xml.hasError());
        QCOMPARE(elements.count("testcase"), 3);
        QCOMPARE(elements.count("failure"), 1);
        QCOMPARE(test::kneepoint({"analyze", stored}).status, 1);
        QCOMPARE(run_with(nginx_.url("/${nope}"), "0:9,1:9", {}, {"--junit", junit}).status, 2);
        VERIFY_CONTAINS(read_file(junit), "<error message=\"${nope} is not known");
    }

    void a_threshold_that_cannot_be_judged_exits_4() {
        const Ended too_high = run_with(nginx_.url(), "0:50,1:50", {"min_capacity > 400"});
        QCOMPARE(too_high.status, 4);
        QVERIFY(too_high.json()["thresholds"][0]["passed"].isNull());
        QCOMPARE(run_with(nginx_.url(), "0:5,1:5", {"p99_ms < 5000"}).status, 4);
        const DemoProcess slow({"--workers", "100", "--service-ms", "100"});
        const Ended capped =
            run_with(slow.url(), "0:200,2:200", {"p99_ms < 5000"}, {"--max-connections", "5"});
        QCOMPARE(capped.status, 4);
        VERIFY_CONTAINS(capped.json()["thresholds"][0]["sentence"].toString(), "generator");
    }

    void the_warm_up_and_a_time_range_narrow_a_threshold() {
        const QString plan = folder_.filePath("warm.json");
        put_file(
            plan,
            R"({"warmup_s": 1.5, "requests": [{"url": "${base}/limited"}], "thresholds": {"error_rate": 0.2},
            "profile": {"points": "0:800,1:800,1:20,4:20"}})");
        const Ended warmed = test::kneepoint({"run", plan, "--var", "base=" + nginx_.url(""), "--json"});
        QVERIFY(warmed.json()["error_rate"].toDouble() > 0.5);
        QVERIFY(warmed.json()["thresholds"][0]["value"].toDouble(1) < 0.2);
        const Ended ranged = run_with(nginx_.url("/limited"), "0:20,2:20,2:800,3:800",
                                      {"error_rate < 0.2 to 1.5", "error_rate < 0.2 from 2"});
        QVERIFY(ranged.json()["thresholds"][0]["value"].toDouble(1) < 0.2);
        QCOMPARE(ranged.json()["thresholds"][1]["passed"], false);
    }

    void a_threshold_added_afterwards_is_judged_as_it_was_live() {
        const QString plan = folder_.filePath("later.json");
        const QString stored = folder_.filePath("later.kneepoint");
        put_file(plan, R"({"warmup_s": 0.5, "profile": {"points": "0:1,1:1"},
            "requests": [{"name": "Open", "url": "${base}/"},
            {"name": "Limited", "url": "${base}/limited"}]})");
        const QStringList thresholds{"p90_ms < 5000", "error_rate < 1% from 1 to 2 step Limited",
                                     "max_ms < 5000 step Open"};
        const QJsonArray live =
            run_with(plan, "0:400,3:400", thresholds, {"--var", "base=" + nginx_.url(""), "--out", stored})
                .json()["thresholds"]
                .toArray();
        QCOMPARE(live.size(), 3);
        const QByteArray before = read_file(stored);
        QStringList arguments{"analyze", stored, "--json"};
        QJsonArray twice = live;
        for (qsizetype i = 0; i < thresholds.size(); ++i) {
            arguments << "--threshold" << thresholds[i];
            twice << live[i];
        }
        const Ended later = test::kneepoint(arguments);
        QCOMPARE(later.status, 1);
        QCOMPARE(later.json()["thresholds"].toArray(), twice);
        QCOMPARE(read_file(stored), before);
        QCOMPARE(test::kneepoint({"analyze", stored, "--threshold", "p90_ms < 9 step Nope"}).status, 2);
    }

    void a_steps_range_to_the_end_includes_the_late_responses() {
        const DemoProcess slow({"--workers", "100", "--service-ms", "1200"});
        const QString plan = folder_.filePath("late.json");
        put_file(plan, R"({"profile": {"points": "0:30,1:30"}, "scenarios": [{"name": "Shop", "requests": [
            {"name": "Slow", "url": "${base}"}, {"name": "shop", "url": "${base}"}]}]})");
        const auto judged = [&](const QString& threshold) {
            return test::kneepoint(
                {"run", plan, "--var", "base=" + slow.url(), "--threshold", threshold, "--json"});
        };
        QVERIFY(judged("p50_ms < 100 to 1 step Slow").json()["thresholds"][0]["value"].toDouble() > 1000);
        VERIFY_CONTAINS(judged("p50_ms < 100 step Shop").errors, "both a step and a scenario");
        VERIFY_CONTAINS(judged("p50_ms < 100 to 0.6").errors, "quarters of a second");
    }

    void thresholds_judge_jmeter_results() {
        QByteArray rows = "timeStamp,elapsed,label,responseCode,success\n";
        for (qint64 i = 0; i < 1000; ++i) {
            const QByteArray stamp = QByteArray::number(1'700'000'000'000 + 10 * i);
            rows += stamp + ",20,Home,200,true\n" + stamp +
                    (i % 10 == 0 ? ",300,Pay,500,false\n" : ",100,Pay,200,true\n");
        }
        const QString results = folder_.filePath("results.jtl");
        const QString stored = folder_.filePath("results.kneepoint");
        put_file(results, rows);
        QCOMPARE(test::kneepoint({"analyze", results, "--threshold", "p50_ms < 100 step Pay"}).status, 0);
        const Ended close =
            test::kneepoint({"analyze", results, "--json", "--threshold", "mean_ms < 119.96 step Pay",
                             "--threshold", "error_rate < 0.01%"});
        VERIFY_CONTAINS(close.json()["thresholds"][0]["sentence"].toString(),
                        "120 ms, over its limit of 119.96 ms");
        VERIFY_CONTAINS(close.json()["thresholds"][1]["sentence"].toString(), "5%, over its limit of 0.01%");
        const Ended failed = test::kneepoint({"analyze", results, "--json", "--out", stored, "--threshold",
                                              "error_rate < 6%", "--threshold", "error_rate < 6% step Pay"});
        QCOMPARE(failed.status, 1);
        QCOMPARE(failed.json()["thresholds"][0]["value"], 0.05);
        QCOMPARE(failed.json()["thresholds"][1]["value"], 0.1);
        QCOMPARE(test::kneepoint({"analyze", stored, "--json"}).json()["thresholds"],
                 failed.json()["thresholds"]);
    }

    void analyze_gives_the_figures_of_a_time_range() {
        const QString stored = folder_.filePath("range.kneepoint");
        QCOMPARE(run_with(nginx_.url(), "0:10,1:10,1:100,2:100,2:10,3:10", {}, {"--out", stored}).status, 0);
        QCOMPARE(test::kneepoint({"analyze", stored, "--range", "1-2", "--json"}).json()["sent"], 100);
        const Ended past_the_end = test::kneepoint({"analyze", stored, "--range", "2s-1m", "--json"});
        QCOMPARE(past_the_end.json()["sent"], 10);
        // Over the time that was run, and not over the whole minute.
        QVERIFY(past_the_end.json()["ok_per_s"].toDouble() > 1);
        QCOMPARE(test::kneepoint({"analyze", stored, "--range", "2-1"}).status, 2);
    }

    void files_for_programs_are_the_same_in_every_locale() {
        const QString path = folder_.filePath("output");
        const auto analyze = [&](const QString& locale, const QStringList& flags) {
            return Program(QStringList{"analyze", source_file("tests/data/format-1.kneepoint")} + flags,
                           {"env", "LC_ALL=" + locale})
                .wait()
                .output;
        };
        QVERIFY(analyze("de_DE.UTF-8", {}) != analyze("C.UTF-8", {}));
        QCOMPARE(analyze("de_DE.UTF-8", {"--json"}), analyze("C.UTF-8", {"--json"}));
        for (const char* flag : {"--csv", "--steps-csv", "--junit"}) {
            analyze("de_DE.UTF-8", {flag, path});
            const QByteArray german = read_file(path);
            analyze("C.UTF-8", {flag, path});
            QVERIFY(!german.isEmpty());
            QCOMPARE(german, read_file(path));
        }
    }

    void abort_spares_the_server() {
        const Ended aborted = run_with(nginx_.url("/limited"), "0:600,60:600", {"error_rate < 5% abort"});
        QCOMPARE(aborted.status, 1);
        QCOMPARE(aborted.json()["state"], "stopped");
        VERIFY_CONTAINS(aborted.json()["notes"][0].toString(), "Error rate is");
    }

    void a_search_finds_the_highest_rate_that_meets_the_thresholds() {
        const Ended found = test::kneepoint(
            {"search", nginx_.url("/limited"), "--max-rate", "1000", "--seconds", "1", "--budget", "20",
             "--threshold", "error_rate < 10%", "--json", "--junit", folder_.filePath("search.xml")});
        QCOMPARE(found.status, 0);
        VERIFY_CONTAINS(read_file(folder_.filePath("search.xml")), R"(tests="2" failures="0" errors="0")");
        const double rate = found.json()["within_thresholds"]["rate"].toDouble();
        // In a probe of a second nginx serves at most 221, which must be nine in ten.
        QVERIFY2(rate > 0 && rate < 250, qPrintable(found.output));
    }

    void labels_stay_text_and_secrets_stay_out_of_every_export() {
        const RecordingServer echo([](const QByteArray& request) {
            return respond_with("<script>" + request, {}, request.contains("/b") ? 500 : 200);
        });
        const QString plan = folder_.filePath("labels.json");
        const QString stored = folder_.filePath("labels.kneepoint");
        const QString steps = folder_.filePath("steps.csv");
        put_file(
            plan,
            R"json({"profile": {"points": "0:30,1:30"}, "thresholds": {"p95_ms": {"limit": 5000, "step": "=1+1"}}, "requests": [
            {"name": "=1+1", "url": "${base}/a"},
            {"name": "<script>alert(1)</script>", "url": "${base}/b", "auth": {"bearer": "hunter2"}}]})json");
        const Ended ran = test::kneepoint({"run", plan, "--var", "base=" + echo.url(), "--out", stored,
                                           "--steps-csv", steps, "--name", "<script>"});
        VERIFY_CONTAINS(read_file(steps), "\n,\"'=1+1\",30,30,0,");
        for (const char* name : {"report.html", "report.pdf"}) {
            QCOMPARE(test::kneepoint({"export", stored, "--to", folder_.filePath(name)}).status, 0);
        }
        const QByteArray html = read_file(folder_.filePath("report.html"));
        for (const char* part :
             {"&lt;script&gt;alert(1)", "Goals", "Requests", "HTTP 500", "Plan", "data:image/png"}) {
            QVERIFY2(html.contains(part), part);
        }
        QVERIFY(!html.contains("<script") && !html.contains("src=\"http"));
        QVERIFY(!(html + read_file(stored) + ran.output.toUtf8()).contains("hunter2"));
        QVERIFY(read_file(folder_.filePath("report.pdf")).count("/Type /Page\n") > 1);
    }
};

KNEEPOINT_SUITE(PipelineTest)

} // namespace kneepoint::test::pipeline_test

#include "pipeline_test.moc"
