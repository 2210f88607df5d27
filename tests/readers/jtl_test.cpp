#include "core/import/jtl/jtl_import.h"
#include "core/store/run_file.h"
#include "tests/support/checks.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QStringEncoder>
#include <QTemporaryDir>
#include <QTimeZone>

namespace kneepoint::test::jtl_test {

namespace {

constexpr qint64 epoch_ms = 1'700'000'000'000;
const QByteArray header =
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,allThreads\n";
const QByteArray sums_two = "200,\"Number of samples in transaction : 2, number of failing samples : 0\"";

QByteArray row(qint64 at_ms, qint64 elapsed_ms, const QByteArray& label = "Home",
               const QByteArray& response = "200,OK", const QByteArray& thread = "T 1-1", int threads = 1) {
    return QByteArrayList{QByteArray::number(epoch_ms + at_ms),
                          QByteArray::number(elapsed_ms),
                          label,
                          response,
                          thread,
                          response.startsWith("200,") ? "true" : "false",
                          QByteArray::number(threads)}
               .join(',') +
           '\n';
}

/// Two ok, and a 503 that ends at 3.5 s.
const QByteArray three_rows = row(0, 100) + row(1000, 1200, "Pay") + row(3000, 500, "Pay", "503,Busy");

/// One more thread each second, on a server that takes 10 ms for one request at a time: 100 a second.
QByteArray ramp_of_threads() {
    QByteArray text = header;
    std::multimap<qint64, int> due;
    for (int thread = 0; thread < 40; ++thread) {
        due.emplace(1000 * thread, thread);
    }
    for (qint64 free_at = 0; due.begin()->first < 40'000; due.erase(due.begin())) {
        const auto [at, thread] = *due.begin();
        free_at = std::max(free_at, at) + 10;
        text +=
            row(at, free_at - at, at % 3 == 0 ? "Home" : "Pay", "200,OK", "T 1-" + QByteArray::number(thread),
                static_cast<int>(std::min<qint64>(40, free_at / 1000 + 1)));
        due.emplace(free_at + 190, thread);
    }
    return text;
}

} // namespace

class JtlTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;
    QString path = folder.filePath("results.jtl");
    StopFlag never;

    Result<Run> try_import(const QByteArray& content, const JtlOptions& options = {}) {
        put_file(path, content);
        return import_jtl(path, options, never);
    }

    Run imported(const QByteArray& content, const JtlOptions& options = {}) {
        auto run = try_import(content, options);
        return run ? *run : Run{.info = {.notes = {run.error().message}}};
    }

    static QString notes(const Run& run) { return run.info.notes.join(' '); }

    /// "3.5 s, Home 1/0, Pay 1/1", with each label's ok and failed.
    static QString facts(const Run& run) {
        QStringList parts{QString("%1 s").arg(run.info.duration_s)};
        for (std::size_t i = 0; i < step_count(run.plan); ++i) {
            const Outcomes& outcomes = outcomes_of(run, {false, i});
            parts << QString("%1 %2/%3")
                         .arg(step_at(run.plan, i).name)
                         .arg(outcomes.ok())
                         .arg(outcomes.failed());
        }
        return run.series.empty() ? notes(run) : parts.join(", ");
    }

private slots:
    void a_rare_label_that_a_threshold_names_is_not_pooled() {
        QByteArray text = header;
        for (qint64 i = 0; i < 6000; ++i) {
            text += i % 300 == 0 ? row(10 * i, 5000, "Checkout") : row(10 * i, 5, QByteArray::number(i % 61));
        }
        const Run run = imported(text, {.as = Unit::Rate, .thresholds = {{"p95_ms", 300, "checkout"}}});
        QCOMPARE(run.watched.at(0).ok(), 20);
        QCOMPARE(run.watched.at(0).ok_latency.min_ms(), 5000);
    }

    void a_change_of_the_clocks_neither_doubles_the_load_nor_leaves_a_gap() {
        const auto in_zone = [&](const char* zone, const QByteArray& before, const QByteArray& after) {
            QByteArray text = "timeStamp,elapsed,success\n";
            for (const QByteArray& time :
                 {before + ":59:58.500", after + ":00:00.500", before + ":59:59.500", after + ":00:01.500"}) {
                text += time + ",500,true\n";
            }
            const QByteArray usual = qgetenv("TZ");
            qputenv("TZ", zone);
            Run run = imported(text);
            usual.isNull() ? qunsetenv("TZ") : qputenv("TZ", usual);
            return run;
        };
        const char* const berlin = "CET-1CEST,M3.5.0,M10.5.0/3";
        QCOMPARE(in_zone(berlin, "2023/10/29 02", "2023/10/29 02").info.duration_s, 3.5);
        QCOMPARE(in_zone(berlin, "2023/03/26 01", "2023/03/26 03").info.duration_s, 3.5);
        VERIFY_CONTAINS(notes(in_zone("UTC0", "2023/07/12 02", "2023/07/12 02")), "step back by an hour");
        if (QTimeZone("Europe/Berlin").isValid()) {
            QCOMPARE(in_zone("UTC0", "2023/10/29 02", "2023/10/29 02").info.duration_s, 3.5);
        }
    }

    void a_long_silence_that_stays_in_the_run_is_pointed_out() {
        VERIFY_CONTAINS(notes(imported(header + row(0, 1000) + row(481'000, 1000))), "for 8 min, from 1 s");
    }

    void a_silence_is_cut_out_where_a_run_ended_but_not_where_threads_pause() {
        const auto two_bursts = [&](bool ramp_up) {
            QByteArray text = header;
            for (int i = 0; i < 120; ++i) {
                text += row(i / 60 * 300'000 + i % 60 * 1000, 1000, "a", "200,OK", "T 1-1",
                            ramp_up ? std::min(i % 60 + 1, 10) : 10);
            }
            return text;
        };
        QCOMPARE(imported(two_bursts(true)).info.duration_s, 130);
        QCOMPARE(imported(two_bursts(false)).info.duration_s, 360);
        QCOMPARE(imported(two_bursts(false).replace("allThreads", "other")).info.duration_s, 130);
    }

    void a_transaction_that_was_cut_off_is_no_request() {
        // As JMeter's parent mode writes them: no message, no data type and no URL. Nor has Tomcat a message.
        const auto line = [](qint64 at_ms, int elapsed_ms, const char* rest, int thread) {
            return QString("%1,%2,T 1-%3,true,%4\n")
                .arg(epoch_ms + at_ms)
                .arg(elapsed_ms)
                .arg(thread)
                .arg(rest)
                .toUtf8();
        };
        const QByteArray columns =
            "timeStamp,elapsed,threadName,success,label,responseCode,responseMessage,dataType,URL\n";
        const QByteArray parent = line(0, 2100, "Buy," + sums_two + ",,null", 1);
        const QByteArray whole = parent + line(1000, 50, "Buy,200,,text,http://a/", 1) +
                                 line(2050, 50, "Pay,200,,text,http://a/", 1);
        const QByteArray cut_parent = line(500, 1050, "Buy,200,,,null", 2);
        const QByteArray cut =
            cut_parent + line(1500, 50, "Buy,200,,text,http://a/", 2) + line(2100, 0, "Buy,,,,null", 1);
        for (const char* lacking : {"nothing", "URL", "dataType"}) {
            const QByteArray head = QByteArray(columns).replace(lacking, "other");
            QCOMPARE(facts(imported(head + whole + cut)), "1.1 s, Buy 2/0, Pay 1/0");
            VERIFY_CONTAINS(notes(imported(head + whole + cut)), "2 transactions are not marked as complete");
            QCOMPARE(facts(imported(head + cut)), "0.05 s, Buy 1/0");
            QCOMPARE(facts(imported(head + parent + cut_parent)), "2.1 s, Buy 1/0");
        }
        QCOMPARE(facts(imported(QByteArray(columns).replace("responseMessage", "other") + whole + cut)),
                 "1.1 s, Buy 2/0, Pay 1/0");
        QCOMPARE(facts(imported(columns + whole + "0,0,T 1-1,true,Buy,,,,null\n")),
                 "1.1 s, Buy 1/0, Pay 1/0");
        // Samplers of other protocols may have no message either.
        QCOMPARE(facts(imported(columns + line(0, 100, "Queue,,,,null", 1) +
                                line(100, 0, "Queue,,,,null", 1) + line(100, 100, "Queue,,Slow,,null", 1))),
                 "0.2 s, Queue 3/0");
        QCOMPARE(facts(imported(columns + line(0, 2100, "Buy," + sums_two + ",,null", 1) +
                                line(0, 2100, "Buy,200,,,null", 1))),
                 "2.1 s, Buy 1/0");

        QCOMPARE(facts(imported(R"(<testResults>
<sample t="0" ts="1700000000000" s="true" lb="Buy" rc="" rm="" tn="T 1-2"/>
<sample t="900" ts="1700000000000" s="true" lb="Buy" rc="200" rm="" tn="T 1-1"><sample t="900" ts="1700000000000" s="true" lb="Inner" rc="200" rm="">
<httpSample t="50" ts="1700000000850" s="true" lb="Cart" rm=""><httpSample t="9" ts="1700000000850" s="true" lb="logo"/></httpSample>
</sample></sample></testResults>)")),
                 "0.05 s, Cart 1/0");
    }

    void other_peoples_files_give_their_known_facts() {
        const QJsonObject all =
            QJsonDocument::fromJson(read_file(shared_file("files/expected.json"))).object();
        if (all.isEmpty()) {
            QSKIP("The shared files are not beside the source tree.");
        }
        for (const QString& name : all.keys().filter(QRegularExpression("^jtl/"))) {
            const QJsonObject whole = all[name].toObject();
            const QJsonObject known = whole["without_transaction_parents"].toObject(whole);
            const auto run = import_jtl(shared_file("files/" + name), {}, never);
            VERIFY_OK(run);
            const Outcomes& outcomes = run->totals.completed_here;
            Histogram latency = outcomes.ok_latency;
            latency += outcomes.failed_latency;
            QCOMPARE(outcomes.ok(), known["ok"].toInt());
            QCOMPARE(outcomes.failed(), known["failed"].toInt());
            QCOMPARE(outcomes.failures.of(Cause::Check), whole["failed_with_code_200"].toInt());
            QCOMPARE(latency.min_ms(), known["min_ms"].toDouble());
            QCOMPARE(latency.max_ms(), known["max_ms"].toDouble());
            VERIFY_NEAR(latency.mean_ms(), known["mean_ms"].toDouble(), 0.001);
            QCOMPARE(run->info.duration_s,
                     known["duration_s_reading_ts_as_end"].toDouble(known["duration_s"].toDouble()));
            QCOMPARE(is_closed(run->plan), whole["all_threads_min_max"].isArray());
            QVERIFY(!is_closed(run->plan) ||
                    run->profile.peak() == whole["all_threads_min_max"][1].toDouble());
            QCOMPARE(notes(*run).contains("cut short"), whole["truncated"].toBool());
            for (std::size_t i = 0; i < step_count(run->plan); ++i) {
                const Outcomes& step = outcomes_of(*run, {false, i});
                QCOMPARE(step.ok() + step.failed(), whole["labels"][step_at(run->plan, i).name].toInt());
            }
            QVERIFY(!analyse(*run)->wording.headline.isEmpty());
        }
    }

    void results_read_as_spreadsheets_and_people_leave_them() {
        const QByteArray plain = header + three_rows;
        const QByteArray with_dates = "Success,Label,Elapsed,Timestamp\n"
                                      "true,Home,100,2023-11-14 23:59:59.000\n"
                                      "true,Pay,1200,2023/11/15 00:00:00.000\n"
                                      "false,Pay,500,2023-11-15T01:00:02+01:00\n";
        const QByteArray headless = "1700000000000,100,Home,200,OK,T 1-1,text,true,5,9\n"
                                    "1700000001000,1200,Pay,200,OK,T 1-1,text,true,5,9\n"
                                    "1700000003000,500,Pay,503,Busy,T 1-1,text,false,5,9";
        const auto with = [&](const char* before, const char* after) {
            return QByteArray(plain).replace(before, after);
        };
        for (const QByteArray& content : QByteArrayList{
                 plain, plain.chopped(1), "\xef\xbb\xbf" + plain, with(",", ";"), with(",", "\t"),
                 with("\n", "\r\n\r\n"), with("\n", ",,\n,,,\n"), with("true", "TRUE"),
                 with("Pay,503", "Pay\u00a0,503"), with("false", "FALSCH"), header.toUpper() + three_rows,
                 "Load test; Monday\n\n" + plain, with(",1200,", ",\"1,200\","), with(",1200,", ",1200.0,"),
                 plain + "Total,1800\n", header + row(0, 100) + header + three_rows.mid(row(0, 100).size()),
                 QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString(plain)),
                 with_dates, headless}) {
            QCOMPARE(facts(imported(content)), "3.5 s, Home 1/0, Pay 1/1");
        }
        QCOMPARE(imported(plain).info.started.toMSecsSinceEpoch(), epoch_ms);
    }

    void what_would_give_wrong_figures_is_refused_with_its_cause() {
        const std::vector<std::pair<QByteArray, const char*>> cases{
            {header + "1.7E+12,5,a,200,OK,T,true,1\n",
             "Line 2: the timestamp \"1.7E+12\" has lost digits. A spreadsheet"},
            {header + "42:21.3,5,a,200,OK,T,true,1\n", "spreadsheet"},
            {header + row(0, 5).repeated(5), "spreadsheet"},
            {header + three_rows + "1700000004000,1.234,a,200,OK,T,true,1\n",
             "Line 5: the elapsed time \"1.234\""},
            {header + row(0, 90'000'000), "24 hours"},
            {header + "1700000004000,1,a,200,OK,T,maybe,1\n", "true or false"},
            {header + row(0, 5, "\"Home") + three_rows, "Line 2: a quote"},
            {header + three_rows + QByteArray("junk\n").repeated(10), "Too many rows"},
            {"timeStamp,elapsed,success,SampleCount\n1700000000001,900,true,100\n", "Statistical"},
            {"<!DOCTYPE x [<!ENTITY a \"b\">]><testResults/>", "no DOCTYPE"},
            {"<testResults>" + QByteArray("<sample>").repeated(1000), "100 deep"},
            {header + "1700000004000,99999999999999999999,a,200,OK,T,true,1\n", "24 hours"},
            {header, "no sample"},
            {"", "not JMeter's results"},
            {"Label,# Samples,Average\nHome,10,20\n", "not JMeter's results"},
            {"<jmeterTestPlan/>", "not JMeter's results"},
            {"<testResults>\n<sample t=1/>\n</testResults>", "Line 2: the XML is damaged"}};
        for (const auto& [content, cause] : cases) {
            VERIFY_CONTAINS(fault_of(try_import(content)), cause);
        }
        QByteArray eight_days = header;
        for (qint64 day = 0; day < 8; ++day) {
            eight_days += row(day * 86'400'001, 86'400'000);
        }
        VERIFY_CONTAINS(fault_of(try_import(eight_days)), "7 days");
        QByteArray sparse = header;
        for (qint64 i = 0; i < 1020; ++i) {
            sparse += row(i * 590'000, 5);
        }
        VERIFY_CONTAINS(fault_of(try_import(sparse)), "Fewer than one a minute");
    }

    void a_file_cut_anywhere_gives_its_whole_samples() {
        const QByteArray last = row(4000, 100, "\"a, b\"");
        for (qsizetype kept = 1; kept < last.size() - 2; ++kept) {
            const Run run = imported(header + three_rows + last.left(kept));
            QCOMPARE(run.totals.sent, 3);
            VERIFY_CONTAINS(notes(run), "cut short");
        }
        const QByteArray sample =
            R"(<httpSample t="5" ts="1700000000001" s="true" lb="é"><x>&#x0;</x></httpSample>)";
        for (qsizetype kept = 0; kept < sample.size(); ++kept) {
            const Run run = imported("<testResults>" + sample + sample.left(kept));
            QCOMPARE(facts(run), "0.005 s, é 1/0");
            VERIFY_CONTAINS(notes(run), "cut short");
        }
    }

    void failures_get_our_causes_and_examples() {
        const std::vector<std::pair<QByteArray, Cause>> cases{
            {"java.net.SocketTimeoutException,Read timed out", Cause::Timeout},
            {"org.apache.http.conn.HttpHostConnectException,Connection timed out", Cause::Timeout},
            {"org.apache.http.conn.HttpHostConnectException,Connection refused", Cause::Refused},
            {"org.apache.http.NoHttpResponseException,failed to respond", Cause::Reset},
            {"java.net.SocketException,Socket closed", Cause::Stopped},
            {"java.net.UnknownHostException,shop", Cause::Dns},
            {"javax.net.ssl.SSLHandshakeException,PKIX path building failed", Cause::Tls},
            {"org.apache.http.client.ClientProtocolException,null", Cause::Protocol}};
        for (const auto& [response, cause] : cases) {
            QCOMPARE(imported(header + row(0, 5, "a", "Non HTTP response code: " + response))
                         .totals.completed_here.failures.of(cause),
                     1);
        }
        const Run unsent = imported(header + three_rows +
                                    row(9, 1, "a", "Non HTTP response code: java.net.BindException,in use"));
        QCOMPARE(unsent.totals.dropped[Drop::Ports], 1);
        const Run checked =
            imported("timeStamp,elapsed,label,responseCode,success,failureMessage\n1700000000000,5,/"
                     "a?token=hunter2,200,false,No Welcome at /a?token=hunter2\n");
        QCOMPARE(checked.info.examples.at(0).cause, Cause::Check);
        VERIFY_CONTAINS(checked.info.examples[0].reason, "No Welcome");
        QVERIFY(!(checked.info.examples[0].reason + facts(checked)).contains("hunter2"));
    }

    void each_request_counts_once() {
        const QByteArray page = row(0, 300) + row(5, 50, "Other", "200,OK", "T 1-2") + row(0, 100, "Home-0") +
                                row(100, 200, "Home-1") + row(100, 90, "Home-1-0");
        const Run with_resources = imported(header + page);
        QCOMPARE(facts(with_resources), "0.3 s, Home 1/0, Other 1/0");
        VERIFY_CONTAINS(notes(with_resources), "3 sub-samples");
        QCOMPARE(facts(imported(header + row(0, 300) + row(0, 100, "http://a/") +
                                row(100, 200, "http://a/b.png"))),
                 "0.3 s, Home 1/0");
        QCOMPARE(facts(imported(header + row(0, 100) + row(100, 50, "Home-0"))),
                 "0.15 s, Home 1/0, Home-0 1/0");

        const QByteArray parent = row(0, 300, "Buy", sums_two);
        const QByteArray children = row(0, 100, "Buy-0") + row(100, 200, "Buy-1");
        for (const QByteArray& rows : QByteArrayList{parent + children, children + parent}) {
            QCOMPARE(facts(imported(header + rows)), "0.3 s, Buy-0 1/0, Buy-1 1/0");
            VERIFY_CONTAINS(notes(imported(header + rows)), "1 transaction parent");
        }
        QCOMPARE(facts(imported(header + parent + row(300, 100))), "0.4 s, Buy 1/0, Home 1/0");
    }

    void xml_gives_a_transactions_requests_and_not_their_resources() {
        const QByteArray xml = R"(<?xml version="1.0"?>
<testResults><sample t="300" ts="1700000000000" s="false" lb="Buy" tn="T" rm="Number of samples in transaction : 2, number of failing samples : 1">
<httpSample t="100" ts="1700000000000" s="true" lb="Cart"><httpSample t="9" ts="1700000000000" s="true" lb="logo"/></httpSample>
<httpSample t="200" ts="1700000000100" s="false" rc="200" lb="Pay"><assertionResult><failureMessage>No &lt;b&gt;</failureMessage></assertionResult></httpSample>
</sample></testResults>
)";
        const Run run = imported(xml);
        QCOMPARE(facts(run), "0.3 s, Cart 1/0, Pay 0/1");
        QCOMPARE(run.info.examples.at(0).reason, "No <b>");
        QVERIFY(!notes(run).contains("cut short"));
        QCOMPARE(facts(imported(xml.repeated(3000))), "0.3 s, Cart 3000/0, Pay 0/3000");
    }

    void timestamps_are_ends_where_a_threads_samples_would_overlap() {
        QByteArray text = header;
        for (qint64 at = 0; at < 10'000; at += 1000) {
            text += row(at + 900, 900) + row(at + 1000, 100);
        }
        QCOMPARE(imported(text).info.duration_s, 10);
        VERIFY_CONTAINS(notes(imported(text)), "samples' ends");
        QCOMPARE(imported(text, {.timestamps = JtlOptions::Stamps::Start}).info.duration_s, 9.9);
    }

    void the_days_between_appended_runs_are_left_out_in_either_order() {
        const QByteArray later = header + row(30LL * 86'400'000, 2000);
        for (const QByteArray& text :
             QByteArrayList{header + three_rows + later, later + header + three_rows}) {
            const Run run = imported(text);
            QCOMPARE(facts(run), "16 s, Home 2/0, Pay 1/1");
            QCOMPARE(run.profile.level_at(8), 0);
            VERIFY_CONTAINS(notes(run), "2 runs");
        }
    }

    void the_threads_of_several_machines_add_up() {
        QCOMPARE(imported(header + row(0, 500, "a", "200,OK", "10.0.0.1-T 1-1", 30) +
                          row(1, 500, "a", "200,OK", "10.0.0.2-T 1-1", 20))
                     .profile.peak(),
                 50);
        // Each machine counts 4 threads, in all its groups.
        const auto users = [&](const QByteArrayList& threads, qint64 apart_ms = 1) {
            QByteArray text = header;
            for (qsizetype i = 0; i < threads.size(); ++i) {
                text += row(i * apart_ms, 500, "a", "200,OK", threads[i], 4);
            }
            return imported(text).profile.peak();
        };
        QCOMPARE(users({"gen-0-Users 1-1", "gen-1-Users 1-1", "gen-10-Users 1-2"}), 12);
        QCOMPARE(users({"gen-Log-in 1-1", "gen-2-Admin 2-1", "gen-Admin 2-1", "gen-2-Log-in 1-1"}), 8);
        QCOMPARE(users({"a.test-Users 1-1", "[::1]:1099-Users 1-1", "10.0.0.1-Users 1-1"}), 12);
        QCOMPARE(users({"shop-Users 1-1", "shop-Users 1-2", "admin-Users 2-1"}), 4);
        QCOMPARE(users({"setUp Thread Group 1-1", "Thread Group 1-1"}), 4);
        QCOMPARE(users({"setup-Users 1-1", "main-Users 1-1"}, 510), 4);
        QCOMPARE(imported((header + three_rows).repeated(2)).profile.peak(), 2);
        QCOMPARE(
            imported(header + row(0, 1010) + header + row(1000, 1000, "a", "200,OK", "T 1-2")).profile.peak(),
            1);
        QCOMPARE(
            imported(
                R"(<testResults><httpSample t="500" ts="1700000000000" s="true" tn="T 1-1" na="4" hn="a"/>
<httpSample t="500" ts="1700000000000" s="true" tn="T 1-1" na="4" hn="b"/><httpSample t="500" ts="1700000000001" s="true" tn="U 2-1" na="4" hn="b"/></testResults>)")
                .profile.peak(),
            8);
    }

    void a_ramp_of_threads_gives_the_servers_capacity_and_survives_its_run_file() {
        const QString stored = folder.filePath("imported.kneepoint");
        const Run run = imported(ramp_of_threads(), {.store_path = stored});
        QVERIFY(accounts_for_every_vu(run));
        VERIFY_CONTAINS(notes(run), "hides waiting");
        VERIFY_NEAR(mean_think_s(run.plan), 0.19, 0.01);
        const SharedReport report = analyse(run);
        VERIFY_NEAR(report->verdict.breaking_point.value().value, 100, 1);
        VERIFY_NEAR(report->verdict.scalability->knee->users, 20, 1);

        const Run loaded = load_run(stored).value();
        QVERIFY(loaded.info.imported && loaded.series == run.series && loaded.plan == run.plan);
        QCOMPARE(loaded.info.notes, run.info.notes);
        QCOMPARE(read_run_entry(stored)->headline, report->wording.headline);
    }

    void a_ramp_of_arrivals_gives_the_servers_capacity() {
        // The rate rises to 200 a second in 40 s, on the same server.
        QByteArray text = "timeStamp,elapsed,success\n";
        for (qint64 i = 0, free_at = 0; i < 4000; ++i) {
            const qint64 at = std::llround(1000 * std::sqrt(static_cast<double>(i) / 2.5));
            free_at = std::max(free_at, at) + 10;
            text += QByteArray::number(epoch_ms + at) + ',' + QByteArray::number(free_at - at) + ",true\n";
        }
        const SharedReport report = analyse(imported(text));
        VERIFY_NEAR(report->verdict.breaking_point.value().value, 100, 1);
        QCOMPARE(report->best_model(), find_model("queue"));
        QVERIFY(is_closed(imported(text, {.as = Unit::Users}).plan));
    }

    void chance_in_a_mix_of_quick_and_slow_labels_is_neither_trouble_nor_capacity() {
        // 20 a second on average, in turns of 10 and 30, and mostly slow in every third stretch of 4 s.
        QByteArray text = "timeStamp,elapsed,success,label\n";
        for (qint64 second = 0; second < 36; ++second) {
            const qint64 count = second % 2 == 0 ? 10 : 30;
            for (qint64 i = 0; i < count; ++i) {
                const bool slow = i % 10 < (second % 12 < 8 ? 3 : 6);
                text += QByteArray::number(epoch_ms + 1000 * second + 400 * i / count) +
                        (slow ? ",500,true,Slow\n" : ",0,true,Quick\n");
            }
        }
        const SharedReport report = analyse(imported(text));
        VERIFY_CONTAINS(report->wording.detail, "kept up");
        VERIFY_NEAR(report->verdict.at_least.value(), 20, 2);
        QVERIFY(report->simulations.at(0).score->latency_error < 2);
    }

    void many_rows_in_any_order_land_in_their_seconds_and_rare_labels_are_pooled() {
        constexpr qint64 rows = 300'000;
        QByteArray text = "timeStamp,elapsed,success,label\n";
        for (qint64 i = 0; i < rows; ++i) {
            text += QByteArray::number(epoch_ms + i * 7919 % 10'000) + ",1,true," +
                    QByteArray::number(i % 2 * i) + '\n';
        }
        const Run run = imported(text);
        QCOMPARE(step_count(run.plan), 50);
        QCOMPARE(outcomes_of(run, {false, 0}).ok(), rows / 2);
        QCOMPARE(outcomes_of(run, {true, 49}).ok(), rows / 2 - 48);
        QCOMPARE(std::ranges::count(run.series, rows / 10, &Second::sent), 10);
    }

    void cancelling_leaves_no_run_file() {
        put_file(path, header + three_rows);
        const QString stored = folder.filePath("cancelled.kneepoint");
        StopFlag cancel;
        std::vector<double> fractions;
        const auto run = import_jtl(path, {.store_path = stored}, cancel, [&](double fraction) {
            fractions.push_back(fraction);
            cancel = QFile::exists(stored);
        });
        VERIFY_CONTAINS(fault_of(run), "cancelled");
        QVERIFY(!QFile::exists(stored) && std::ranges::is_sorted(fractions));
    }
};

KNEEPOINT_SUITE(JtlTest)

} // namespace kneepoint::test::jtl_test

#include "core/plan/mean_vu.h"
#include "jtl_test.moc"
