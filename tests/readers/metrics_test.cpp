#include "core/analysis/resources/metric_traces.h"
#include "core/base/server_timing.h"
#include "core/monitor/metric_pages.h"
#include "core/plan/known_resources.h"
#include "core/plan/plan_file.h"
#include "tests/support/checks.h"

namespace kneepoint::test::metrics_test {

/// A source that is read once a second, from the start of the load.
struct Scraped {
    explicit Scraped(const QByteArrayList& pages, const QByteArray& type = "text/plain") {
        MetricLedger ledger(known_resources(), {"hunter2"});
        for (double time_s = 0; const QByteArray& page : pages) {
            fault = fault_of(read_metric_page({type, page, -1000}, ledger));
            Reading reading = ledger.take(time_s);
            reading.from_s = time_s - 0.001;
            reading.to_s = time_s++;
            add_reading(sources, decode_reading(encode_reading(reading)).value());
        }
    }

    /// Each series with its last value, and `+` for a counter.
    QStringList lines() const {
        QStringList all;
        for (const WatchedMetric& each : sources.front().metrics) {
            all << each.text() + (each.is_counter ? " +" : " ") + QString::number(each.samples.last().value);
        }
        return all;
    }

    /// In the second that ends at `time_s`.
    double value_of(const QString& expression, std::size_t time_s) const {
        const TimeGrid grid = TimeGrid::over(10);
        return MetricEvaluator(sources.front(), grid, Gaps::Kept)
            .evaluate(parse_metric_expression(expression).value(), {})
            .at(time_s);
    }

    QString notes() const { return describe_troubles(sources.front()).join(' '); }

    std::vector<MetricSource> sources;
    QString fault;
};

class MetricsTest : public QObject {
    Q_OBJECT

private slots:
    void samples_are_read_as_servers_write_them_data() {
        QTest::addColumn<QByteArray>("page");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QByteArray& page, const QString& expected) {
            QTest::newRow(name) << page << expected;
        };
        row("sorted labels", R"(a{z="1",b="2"} 3)", R"(a{b="2",z="1"} 3)");
        row("odd values", R"(a{b="x, } # \"y\" \\"} 3)", R"(a{b="x, } # "y" \"} 3)");
        row("Java's comma", R"(a{b="2",} 1.1E8)", R"(a{b="2"} 1.1e+08)");
        row("a colon", "vllm:a 2\r\n", "vllm:a 2");
        row("a quoted name", R"({"a.b", c="d"} 1)", R"(a.b{c="d"} 1)");
        row("spaces", "  a { b = \"c\" }\t 4 ", R"(a{b="c"} 4)");
        row("an empty label", R"(a{b=""} 1)", "a 1");
        row("no limit", "a +Inf\nb NaN\nc 1", "a nan; b nan; c 1");
        row("a counter by type", "# TYPE a counter\na 1", "a +1");
        row("a gauge named as a counter", "# TYPE a_count gauge\na_count 1", "a_count 1");
        row("OpenMetrics", "# TYPE a counter\na_total 1 # {id=\"x\"} 1 2\na_created 5\n# EOF", "a_total +1");
        row("a histogram", "# TYPE a histogram\na_bucket{le=\"1\"} 2\na_sum 3\na_count 2",
            "a_sum +3; a_count +2");
        row("bad lines", "hello there\na 1\nb{c=\"\nd 1,5", "a 1");
        row("PHP-FPM", "pool:    www\nprocess manager: static\naccepted conn:  12\nlisten queue:   4\n",
            "phpfpm_accepted_connections +12; phpfpm_listen_queue 4");
    }

    void samples_are_read_as_servers_write_them() {
        QFETCH(QByteArray, page);
        QFETCH(QString, expected);
        QCOMPARE(Scraped({page}).lines().join("; "), expected);
    }

    void a_page_with_no_metrics_is_named_as_such() {
        VERIFY_CONTAINS(Scraped({"<html>\nup 1\n</html>"}).fault, "holds no metrics");
        VERIFY_CONTAINS(Scraped({R"({"data": {"result": []}})"}, "application/json").fault,
                        "finds no series");
    }

    void a_sample_keeps_its_own_time_and_a_repeat_is_dropped() {
        for (const auto& [type, unit] :
             {std::pair("text/plain", "000"), {"application/openmetrics-text", ""}}) {
            const auto page = [zeros = unit](const char* start) { return start + QByteArray(zeros); };
            const Scraped cached({page("a_total 0 1000"), page("a_total 0 1000"), page("a_total 20 1004")},
                                 type);
            QCOMPARE(cached.value_of("rate(a_total)", 3), 5);
        }
    }

    void a_reset_is_a_gap_and_never_a_fall_or_a_leap() {
        const Scraped restarted(
            {"a_total{b=\"1\"} 100\na_total{b=\"2\"} 0", "a_total{b=\"1\"} 110\na_total{b=\"2\"} 1",
             "a_total{b=\"1\"} 3\na_total{b=\"2\"} 2", "a_total{b=\"1\"} 13\na_total{b=\"2\"} 3"});
        QCOMPARE(restarted.value_of("rate(a_total)", 1), 11);
        QVERIFY(std::isnan(restarted.value_of("rate(a_total)", 2)));
        QCOMPARE(restarted.value_of("rate(a_total)", 3), 11);
        VERIFY_CONTAINS(restarted.notes(), "it restarted");
    }

    void a_series_that_goes_is_not_zero() {
        const Scraped gone({"a 5\nb 1", "a 5\nb 1", "b 1", "b 1"});
        QCOMPARE(gone.value_of("a", 1), 5);
        QVERIFY(std::isnan(gone.value_of("a", 3)));
        QCOMPARE(gone.value_of("a or b", 3), 1);
    }

    void a_gap_is_not_filled_with_the_reading_that_ends_it() {
        const WatchedMetric late{{"a"}, {{0.5, 1}, {0.6, NAN}, {4.5, 9}}};
        const MetricTrace trace = trace_of(late, false, TimeGrid::over(5));
        QVERIFY(trace.at(1) == 1 && std::isnan(trace.at(3)) && trace.at(5) == 9);
    }

    void processes_that_answer_in_turn_are_refused() {
        const Scraped balanced(
            {"a_total 100", "a_total 7", "a_total 120", "a_total 9", "a_total 140", "a_total 11"});
        QVERIFY(balanced.lines().isEmpty());
        VERIFY_CONTAINS(balanced.notes(), "several processes answer in turn");
    }

    void a_huge_page_keeps_what_a_resource_needs() {
        QByteArray page;
        for (int i = 0; i < 20'000; ++i) {
            page += "a{b=\"" + QByteArray::number(i) + "\"} 1\n";
        }
        const Scraped huge({page + "hikaricp_connections_active 7"});
        QCOMPARE(huge.lines().size(), 2001);
        QCOMPARE(huge.lines().last(), "hikaricp_connections_active 7");
        VERIFY_CONTAINS(huge.notes(), "too many series");
    }

    void secrets_in_labels_are_hidden_and_stay_apart() {
        const QStringList lines =
            Scraped({"a{b=\"hunter2\"} 1\na{b=\"postgres://ann:sesame@db\"} 2"}).lines();
        QCOMPARE(lines.size(), 2);
        QVERIFY2(!lines.join(' ').contains(QRegularExpression("hunter2|sesame")),
                 qPrintable(lines.join(' ')));
    }

    void expressions_bind_as_in_promql() {
        const Scraped source({"a{m=\"x\"} 2\na{m=\"y\"} 6", "a{m=\"x\"} 2\na{m=\"y\"} 6"});
        for (const auto& [text, value] : {std::pair("a", 8),
                                          {"1 + a / 4 * 2", 5},
                                          {"(max(a) - min(a)) / count(a)", 2},
                                          {"10 - 4 - 3", 3},
                                          {"a{m!='x'}", 6},
                                          {"a{m=~'x|z'}", 2},
                                          {"a{m='.'} or 1 + 2", 3}}) {
            QCOMPARE(source.value_of(text, 1), value);
        }
        VERIFY_CONTAINS(fault_of(parse_metric_expression("rate(a[5m])")), "leave out the range");
        QVERIFY(!parse_metric_expression("a +") && !parse_metric_expression("a{m=~'('}"));
    }

    void every_known_resource_can_be_worked_out() {
        for (const ResourceRule& rule : known_resources()) {
            QCOMPARE(fault_of(check_resource_rule(rule)) + fault_of(parse_metric_expression(rule.unless)),
                     "");
        }
    }

    void monitors_and_resources_survive_saving() {
        const Plan plan = plan_of(R"({'requests': [{'url': '@/'}], 'profile': {'points': '0:1,1:1'},
        'monitor': ['@/metrics', {'pid': 7, 'name': 'app'}, {'url': '@', 'query': 'up', 'headers': {'A': 'b'}, 'every_s': 5}],
        'resources': [{'name': 'mail', 'kind': 'pool', 'used': 'busy', 'limit': 20, 'depth': 7}]})",
                                  "http://shop.test");
        QCOMPARE(plan.resources.at(0).limit, "20");
        const Plan again = plan_from_json(plan_to_json(plan, {}), {}).value();
        QVERIFY(again.monitors.size() == 3 && again.monitors == plan.monitors &&
                again.resources == plan.resources);
    }

    void server_timing_follows_its_grammar() {
        QStringList spans;
        read_server_timing(
            R"(db;desc="a, b; dur=9";dur=53.2, cache, app ; DUR = "4";dur=5, db;dur=1, bad;dur=x, less;dur=-1,,)",
            [&](std::string_view name, double ms) {
                spans << QString::fromUtf8(name) + ' ' + QString::number(ms);
            });
        QCOMPARE(spans, QStringList({"db 53.2", "app 4", "db 1"}));
    }
};

KNEEPOINT_SUITE(MetricsTest)

} // namespace kneepoint::test::metrics_test

#include "metrics_test.moc"
