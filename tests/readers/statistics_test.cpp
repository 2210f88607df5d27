#include "core/compare/sources.h"
#include "core/experiments/benchmark/benchmark.h"
#include "core/experiments/benchmark/benchmark_output.h"
#include "core/stats/descriptive.h"
#include "tests/support/checks.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <random>

namespace kneepoint::test::statistics_test {

#define VERIFY_CLOSE(actual, expected, relative)                                                             \
    VERIFY_NEAR(static_cast<double>(actual), (expected).toDouble(),                                          \
                (relative)*std::abs((expected).toDouble()))

class StatisticsTest : public QObject {
    Q_OBJECT

    static std::vector<double> numbers(const QJsonValue& array) {
        std::vector<double> values;
        std::ranges::transform(array.toArray(), std::back_inserter(values),
                               [](const QJsonValue& value) { return value.toDouble(); });
        return values;
    }

    /// How many of 2,000 benchmarks say "different". `score` gets the variant and the turn's place in time,
    /// from 0 to 1.
    static int different_in(int variants,
                            const std::function<double(std::size_t, double, std::mt19937_64&)>& score) {
        int count = 0;
        for (int seed = 0; seed < 2000; ++seed) {
            std::mt19937_64 random(seed + 1'000'000);
            const std::vector<Turn> turns = turns_of({.warmup = 0, .seed = seed}, variants, 0);
            std::vector<std::vector<double>> scores(variants);
            for (std::size_t i = 0; i < turns.size(); ++i) {
                scores[turns[i].variant].push_back(
                    score(turns[i].variant, static_cast<double>(i) / turns.size(), random));
            }
            std::vector<Dataset> datasets;
            for (const std::vector<double>& each : scores) {
                datasets.emplace_back(dataset_of("", each)).rounds_id = "same";
            }
            count += std::ranges::any_of(compare(datasets, {.bootstrap = false}).value().contrasts,
                                         &Contrast::different)
                         ? 1
                         : 0;
        }
        return count;
    }

    static double noise(std::mt19937_64& random) { return std::normal_distribution()(random); }

    static Result<std::vector<Dataset>> read(const QString& text, const NumberOptions& options = {}) {
        return read_source({"in.txt", text}, {options});
    }

private slots:
    void every_value_of_the_oracle_is_met() {
        const QJsonArray cases =
            QJsonDocument::fromJson(read_file(shared_file("oracle/stats.json")))["cases"].toArray();
        if (cases.isEmpty()) {
            QSKIP("../shared is absent.");
        }
        for (const QJsonValue each : cases) {
            for (const QJsonValue& side : {each["a"], each["b"]}) {
                const std::vector<double> values = numbers(side["samples"]);
                const Moments moments = moments_of(values);
                const Description found = describe_values(values, 0.95, usual_resamples);
                for (const auto& [key, value] : std::initializer_list<std::pair<const char*, double>>{
                         {"n", moments.count},
                         {"min", found.min},
                         {"q1", found.q1},
                         {"median", found.median},
                         {"q3", found.q3},
                         {"max", found.max},
                         {"mean", moments.mean},
                         {"sd", moments.sd},
                         {"outlier_variance", *outlier_variance(moments)},
                         {"outliers_low", found.outliers_low},
                         {"outliers_high", found.outliers_high},
                         {"jmh_p90", jmh_quantile(values, 0.9)},
                         {"jmh_error_999", *BenchResult{.scores = dataset_of("", values)}.error()}}) {
                    VERIFY_CLOSE(value, side[key], QByteArray(key) == "jmh_error_999" ? 5e-9 : 1e-9);
                }
                for (const auto& [bounds, wanted] : {std::pair(found.mean_bounds, side["bca95_mean"]),
                                                     {found.sd_bounds, side["bca95_sd"]}}) {
                    QCOMPARE(bounds.has_value(), wanted.isObject());
                    if (bounds) {
                        VERIFY_NEAR(bounds->low, wanted["low"].toDouble(), wanted["low_tol"].toDouble());
                        VERIFY_NEAR(bounds->high, wanted["high"].toDouble(), wanted["high_tol"].toDouble());
                        VERIFY_NEAR(bounds->bias, wanted["bias"].toDouble(), wanted["bias_tol"].toDouble());
                    }
                }
            }
            const std::vector<double> a = numbers(each["a"]["samples"]);
            const std::vector<double> b = numbers(each["b"]["samples"]);
            const QJsonValue wanted = each["comparison"];
            for (const int level : {95, 99}) {
                const Contrast found = compare({dataset_of("a", a), dataset_of("b", b)},
                                               {level / 100.0, wanted["paired"].isObject()})
                                           .value()
                                           .contrasts.at(0);
                for (const auto& [key, test] :
                     {std::pair("pooled", found.pooled), {"welch", found.welch}, {"paired", found.paired}}) {
                    QCOMPARE(test.has_value(), wanted[key].isObject());
                    if (const QJsonValue at = wanted[key][QString::number(level)]; test) {
                        VERIFY_CLOSE(test->difference, wanted["difference"], 1e-9);
                        VERIFY_CLOSE(*test->percent, wanted["percent"], 1e-9);
                        VERIFY_CLOSE(test->t, wanted[key]["t"], 1e-9);
                        VERIFY_CLOSE(test->df, wanted[key]["df"], 1e-9);
                        VERIFY_CLOSE(test->p, wanted[key]["p"], 1e-6);
                        // SciPy 1.10's own t quantile is off by up to 2e-9, by numerical integration of the
                        // density.
                        VERIFY_CLOSE(test->half_width, at["half_width"], 5e-9);
                        VERIFY_CLOSE(*test->percent_half_width, at["percent_half_width_delta"], 5e-9);
                        QCOMPARE(test->p < 1 - level / 100.0, at["significant"].toBool());
                    }
                }
                VERIFY_CLOSE(found.ranks->u, wanted["mann_whitney"]["u_b"], 0);
                VERIFY_CLOSE(found.ranks->p, wanted["mann_whitney"]["p"], 1e-6);
                QCOMPARE(found.ranks->exact, wanted["mann_whitney"]["method"] == "exact");
            }
            VERIFY_CLOSE(equal_spread_p(a, b), wanted["brown_forsythe_p"], 1e-6);
        }
    }

    void the_worked_values_are_met() {
        const TTest paired = paired_t(std::vector<double>{3, 3, 3, 12, 15, 16, 17, 19, 23, 24, 32},
                                      std::vector<double>{20, 13, 13, 20, 29, 32, 23, 20, 25, 15, 30}, 0.95)
                                 .value();
        VERIFY_NEAR(paired.t, 2.737329, 1e-6);
        VERIFY_NEAR(paired.p, 0.020928, 1e-6);
        const Moments a{30, 9088.53, 831.129};
        const Moments b{30, 27606.8, 2043.00};
        VERIFY_NEAR(pooled_t(a, b, 0.95)->half_width, 806.059, 1e-3);
        VERIFY_NEAR(*pooled_t(a, b, 0.95)->percent, 203.754, 1e-3);
        VERIFY_NEAR(*outlier_variance(a), 0.484430, 1e-6);
        VERIFY_NEAR(*outlier_variance(b), 0.384784, 1e-6);
        VERIFY_NEAR(t_factor(0.995, 10), 3.581, 1e-3);
        QCOMPARE(moments_of(std::vector{1e9 + 1, 1e9 + 2, 1e9 + 3}).sd, 1);
        QCOMPARE(holm({0.04, 0.01, 0.03}), (std::vector{0.06, 0.03, 0.06}));
        // Of the 20 ways to choose three of 1 1 2 2 3 3, two have a sum as low as 1 1 2.
        QCOMPARE(mann_whitney(std::vector<double>{1, 1, 2}, std::vector<double>{2, 3, 3}).p, 0.2);
    }

    void identical_variants_are_seldom_called_different() {
        // Each score is the mean of 200 latencies, each much like the one before.
        double latency = 0;
        const int correlated = different_in(2, [&](std::size_t, double, auto& random) {
            double sum = 0;
            for (int i = 0; i < 200; ++i) {
                sum += 100 + (latency = 0.9 * latency + noise(random));
            }
            return sum / 200;
        });
        const int drifting = different_in(
            2, [](std::size_t, double time, auto& random) { return 100 + 5 * time + 0.5 * noise(random); });
        const int five =
            different_in(6, [](std::size_t, double, auto& random) { return 100 + 2 * noise(random); });
        const int found = different_in(2, [](std::size_t variant, double, auto& random) {
            return 100 + 3.0 * variant + 2 * noise(random);
        });
        qInfo("Of 2,000: correlated %d, drifting %d, five candidates %d, a true 3%% found %d", correlated,
              drifting, five, found);
        QVERIFY(std::max({correlated, drifting, five}) <= 130);
        QVERIFY(found >= 1600);
    }

    void a_side_that_fails_more_cannot_win() {
        Dataset quick = dataset_of("quick", {5, 6, 5.5});
        quick.failed_share = 0.3;
        const Dataset sound = dataset_of("sound", {10, 11, 10.5});
        QCOMPARE(compare({sound, quick}, {}).value().contrasts.at(0).outcome, Outcome::Unproven);
        QCOMPARE(compare({quick, sound}, {}).value().contrasts.at(0).outcome, Outcome::Unproven);
    }

    void numbers_are_read_as_their_writer_meant() {
        for (const char* text : {"10.5\n11\n12.25", "Latency, in ms\n\n10,5\r\n11\r\n\r\n12,25\r\n",
                                 "# run 1\n10.5 7 # first\n11 8\n12.25 9\n", "10.5, 11, 12.25",
                                 "10,5 11 12,25", "10,5;11;12,25", "name;time\na;10,5\nb;11\n;\nc;12,25",
                                 "Results\nname,time\na,\"10,5\"\nb,11\nname,time\nc,\"12,25\"",
                                 "10.5 ms\n11 ms\n12.25ms", "1.05e1\n+11\n1225e-2"}) {
            const auto datasets = read(text);
            QVERIFY2(datasets && datasets->at(0).values == std::vector({10.5, 11.0, 12.25}),
                     qPrintable(text + fault_of(datasets)));
        }
        QCOMPARE(read("1,234.5\n999\n2,000").value().at(0).values, std::vector({1234.5, 999.0, 2000.0}));
        QCOMPARE(read("1.234,5\n999\n2.000").value().at(0).values, std::vector({1234.5, 999.0, 2000.0}));
        QCOMPARE(read("1,234\n2,345\n3,456", {.decimal_mark = ','}).value().at(0).values.at(0), 1.234);
        const auto columns = read("Old,New\n1,5\n2,6\n3,7", {{"old", "2"}}).value();
        QCOMPARE(columns.at(1).name, "New");
        QCOMPARE(columns.at(1).values, std::vector({5.0, 6.0, 7.0}));
    }

    void a_spreadsheets_error_is_named_and_is_no_comment() {
        for (const char* error : {"#N/A", "#DIV/0!", "#NAME?", "#NV", "#WERT!", "#¡VALOR!"}) {
            for (const char* table : {"old,new\n1.5,2\n%1,3\n1.7,4", "new\told\n2\t1.5\n3\t%1\n4\t1.7"}) {
                VERIFY_CONTAINS(fault_of(read(QString(table).arg(error), {{"old"}})),
                                QString("line 3: \"%1\" is not a number").arg(error));
            }
        }
    }

    void rows_that_are_no_measurements_are_left_out_and_named() {
        const auto paired = [](const char* text) {
            return compare_sources({{"in", text}}, {{{"old", "new"}}}, {.paired = true}).value();
        };
        const Comparison gaps = paired("run,old,new\n1,10,12\n2,,22\n3,30,32.1\n4,40,\n5,50,52");
        VERIFY_NEAR(gaps.contrasts.at(0).paired.value().difference, 6.1 / 3, 1e-9);
        VERIFY_CONTAINS(word_comparison(gaps).detail, "no value for old");
        const Comparison total = paired("run,old,new\n-,ms,ms\n1,10,12\n2,11,13.5\n3,12,14\nTotal,33,39.5");
        QCOMPARE(total.datasets.at(0).moments.count, 3);
        VERIFY_CONTAINS(word_comparison(total).detail, "line 6 was taken for a total");
        VERIFY_CONTAINS(read("1O.5\n11.2\n10.7\n10.9").value().at(0).warnings.join(' '), "line 1");
        VERIFY_CONTAINS(read("1,10\n2,11\n3,12").value().at(0).warnings.join(' '), "decimal marks");
        for (const char* numbered : {"1 10.5\n2 11.2\n3 10.7", "1. 10.5\n2. 11.2\n3. 10.7"}) {
            VERIFY_CONTAINS(fault_of(read(numbered)), "count the rows");
        }
    }

    void a_bad_first_value_never_vanishes() {
        for (const char* bad : {"#DIV/0!", "n/a", "NaN", "-"}) {
            const QString named = QString("line 2: \"%1\" is not a number").arg(bad);
            VERIFY_CONTAINS(fault_of(read(QString("latency_ms\n%1\n12\n13\n14").arg(bad))), named);
            VERIFY_CONTAINS(fault_of(read(QString("\n%1\n12\n13\n14").arg(bad))), named);
            VERIFY_CONTAINS(fault_of(read(QString("name,time\na,%1\nb,12\nc,13").arg(bad))), named);
            VERIFY_CONTAINS(fault_of(read(QString("old,new\n%1,%1\n1,12\n2,13").arg(bad), {{"new"}})), named);
            VERIFY_CONTAINS(fault_of(read(QString("run,time\n1,%1\n2,12\n3,13").arg(bad))), "run, time");
        }
        const auto notes = [](const char* text) { return read(text).value().at(0).warnings.join(' '); };
        VERIFY_CONTAINS(notes("latency_ms\nabout 12\n12\n13"), "line 2 (\"about 12\")");
        VERIFY_CONTAINS(notes("about 12 ms\n12\n13"), "line 1 (\"about 12 ms\")");
        VERIFY_CONTAINS(notes("name,time_ms\na,\nb,12\nc,13"), "line 2");
        VERIFY_CONTAINS(notes("name,time_ms\na,11\nb,\nc,13"), "no value");
        VERIFY_CONTAINS(notes("name,time_ms\n#1,11\nb,12\nc,13"), "comments: 1");
        QCOMPARE(notes("latency_ms\n12\n13"), "");
        QCOMPARE(read("name,time\n-,(s)\na,1\nb,2").value().at(0).unit, "s");
        for (const char* heading : {"LATENCY_MS", "Latency\n(ms)", "latency_ms\nabout 12"}) {
            QCOMPARE(read(QString(heading) + "\n1\n2").value().at(0).unit, "ms");
        }
    }

    void rounded_jmh_scores_prove_only_what_their_digits_do() {
        const auto contrast = [](const QString& rows) {
            return compare_sources({{"in", "Benchmark Mode Cnt Score Error Units\n" + rows}}, {}, {})
                .value()
                .contrasts.at(0);
        };
        // These may be 0.00149 and 0.00151.
        const Contrast close = contrast("A.x avgt 25 0.001 ± 0.001 ms/op\nA.y avgt 25 0.002 ± 0.001 ms/op");
        QCOMPARE(close.outcome, Outcome::Unproven);
        QCOMPARE(close.welch.value().p, 1);
        QVERIFY(close.welch->half_width > 0.001);
        QCOMPARE(contrast("A.x avgt 25 0.001 ± 0.001 ms/op\nA.y avgt 25 1.400 ± 0.001 us/op").outcome,
                 Outcome::Unproven);
        QCOMPARE(contrast("A.x avgt 25 0.001 ± 0.001 ms/op\nA.y avgt 25 0.009 ± 0.001 ms/op").outcome,
                 Outcome::Worse);
        const Contrast lost = contrast("A.x avgt 25 0.001 ± 0.001 ms/op\nA.y avgt 25 ≈ 10⁻³ ms/op");
        QVERIFY(!lost.deciding());
        VERIFY_CONTAINS(lost.sentence, "line 3 has lost its digits");
        const Contrast calls =
            contrast("A.x sample 90000 1.000 ± 0.001 ms/op\nA.y sample 90000 1.010 ± 0.001 ms/op");
        QVERIFY(!calls.deciding());
        VERIFY_CONTAINS(calls.sentence, "Compare the JSON");
    }

    void a_jmh_parameter_may_hold_spaces() {
        const QString table =
            "[info] Benchmark      (city)  (size)  Mode  Cnt  Score   Error  Units\n"
            "[\x1b[34minfo\x1b[0m] A.find       New York    1 KB  avgt    5  2.000 ± 0.100  us/op\n"
            "[info] A.find     Rio  de J.     N/A  avgt    5  3.000 ± 0.100  us/op\n"
            "[info] A.find                      2  avgt    5  3.000 ± 0.100  us/op\n"
            "A.find\tLa Paz\t3\tavgt\t5\t3.000 ± 0.100\tus/op\n";
        QStringList names;
        std::ranges::transform(read(table).value(), std::back_inserter(names), &Dataset::name);
        QCOMPARE(names, (QStringList{"A.find (city=New York, size=1 KB)", "A.find (city=Rio  de J.)",
                                     "A.find (size=2)", "A.find (city=La Paz, size=3)"}));
        VERIFY_CONTAINS(fault_of(read(QString(table).replace(QRegularExpression(" +"), " "))),
                        "line 2: the parameters cannot be told apart");
    }

    void saved_results_keep_their_failures_and_modes() {
        Benchmark benchmark{.options = {.modes = modes_named("all"), .warmup = 0, .iterations = 5},
                            .variants = {{"sound"}, {"quick"}}};
        for (const Turn& turn : turns_of(benchmark.options, 2, 0)) {
            Iteration iteration{.mode = turn.mode, .round = turn.round, .variant = turn.variant};
            iteration.user_time_s = (turn.variant == 0 ? 10 : 2) + 0.01 * turn.round * (turn.variant + 1);
            iteration.throughput = 1 / iteration.user_time_s;
            iteration.operations.record(from_seconds(iteration.user_time_s));
            iteration.ok_vus = 1;
            iteration.failures.add(http_cause(429), turn.variant * 9);
            benchmark.iterations.push_back(iteration);
        }
        for (const char* suffix : {"txt", "csv", "json"}) {
            const Comparison found =
                compare_sources({{"saved", benchmark_file(benchmark, suffix).value()}}, {}, {}).value();
            QCOMPARE(std::ranges::count(found.contrasts, Outcome::Unproven, &Contrast::outcome), 4);
            VERIFY_CONTAINS(word_comparison(found).detail, "90% of the VUs of quick (avgt) failed");
        }
    }

    void a_jmh_table_reads_the_same_after_a_spreadsheet() {
        const auto datasets = read("\" Mode \",Score,Benchmark,Samples,Score Error (99.9%),Unit\n"
                                   "\" avgt \",\"1,002.5\",A.x,10,0.1,ms/op\n,2.5,Total,,,")
                                  .value();
        QCOMPARE(datasets.size(), 1);
        QCOMPARE(datasets[0].mode + datasets[0].name, "avgtA.x");
        QCOMPARE(datasets[0].moments.mean, 1002.5);
    }

    void what_cannot_be_read_is_named_with_its_line() {
        VERIFY_CONTAINS(fault_of(read("1\r\n\r\n2\r\noops\r\n3")), "in.txt, line 4: \"oops\"");
        VERIFY_CONTAINS(fault_of(read("1 ms\n2 ms\n3 s")), "line 3: the units are mixed");
        VERIFY_CONTAINS(fault_of(read("1,234\n2,345\n3,456")), "decimals or thousands");
        VERIFY_CONTAINS(fault_of(read("1,5\n2.5\n3,5")), "line 2");
        VERIFY_CONTAINS(fault_of(read("old,new\n1,5\n2,6\n3,7")), "old, new");
        VERIFY_CONTAINS(fault_of(read("1\nNaN\n2")), "line 2");
        VERIFY_CONTAINS(fault_of(read("words\nonly")), "no numbers");
        VERIFY_CONTAINS(fault_of(compare_sources({{"a", "1\n2"}, {"b", "1\n2\n3"}}, {}, {})),
                        "a, lines 1 to 2: a comparison needs at least 3");
        VERIFY_CONTAINS(fault_of(compare_sources({{"a", "1\n2\n3"}, {"b", "7\n7\n7"}}, {}, {})),
                        "b, lines 1 to 3: every value is 7");
        VERIFY_CONTAINS(
            fault_of(compare_sources({{"a", "1ms\n2ms\n3ms"}, {"b", "1 ops/s\n2 ops/s\n3 ops/s"}}, {}, {})),
            "one unit");
        Dataset kilobytes = dataset_of("B", {1000, 1100, 900}, "KB/s");
        VERIFY_CONTAINS(fault_of(convert(kilobytes, dataset_of("A", {1, 1.1, 0.9}, "MB/s"))), "one unit");
    }

    void files_of_the_same_benchmarks_are_matched_by_name_and_unit() {
        const QString header = "Benchmark  Mode  Cnt  Score   Error  Units\n";
        const Comparison found =
            compare_sources(
                {{"old", header + "A.x  avgt 10  2,000 ± 0,100  ms/op\nA.y  avgt 10  9,000 ± 0,100  "
                                  "ms/op\nA.y:gc.time  avgt 10  1 ms"},
                 {"new", header + "A.y  avgt 10  9010.0 ± 100  us/op\nA.x  avgt 10  1000.0 ± 100  us/op"}},
                {}, {})
                .value();
        QCOMPARE(found.contrasts.size(), 2);
        QCOMPARE(found.contrasts[0].outcome, Outcome::Unproven);
        QCOMPARE(found.contrasts[1].outcome, Outcome::Better);
        QCOMPARE(*found.contrasts[1].welch->percent, -50);
    }

    void real_jmh_and_ministat_files_read_right() {
        const QJsonObject expected =
            QJsonDocument::fromJson(read_file(shared_file("files/expected.json"))).object();
        if (expected.isEmpty()) {
            QSKIP("../shared is absent.");
        }
        for (const QString& name : expected.keys().filter(QRegularExpression("^(jmh|ministat)/"))) {
            const auto datasets = read_source({shared_file("files/" + name)}, {});
            VERIFY_OK(datasets);
            const QJsonValue facts = expected[name];
            QCOMPARE(datasets->size(), facts["count"].toInt(1));
            if (name.startsWith("ministat")) {
                VERIFY_CLOSE(datasets->front().moments.count, facts["n"], 0);
                VERIFY_CLOSE(datasets->front().moments.mean, facts["mean"], 1e-9);
                VERIFY_CLOSE(datasets->front().moments.sd, facts["stddev"], 1e-6);
            }
            for (qsizetype i = 0; i < facts["results"].toArray().size(); ++i) {
                const QJsonValue result = facts["results"][i];
                const Dataset& dataset = datasets->at(i);
                QVERIFY(dataset.name.startsWith(result["benchmark"].toString().section('.', -2)));
                QCOMPARE(dataset.name.count('='),
                         result["params"].toObject().size() -
                             result["params"].toObject().toVariantMap().values().count("N/A"));
                QCOMPARE(dataset.mode + dataset.unit, result["mode"].toString() + result["unit"].toString());
                QCOMPARE(dataset.values.size(), result["raw_samples"].toInt());
                VERIFY_NEAR(dataset.moments.mean, result["score"].toDouble(), 1e-6);
                VERIFY_NEAR(BenchResult{.scores = dataset}.error().value(), result["error"].toDouble(),
                            1e-6 * (1 + result["error"].toDouble()));
            }
        }
    }
};

KNEEPOINT_SUITE(StatisticsTest)

} // namespace kneepoint::test::statistics_test

#include "statistics_test.moc"
