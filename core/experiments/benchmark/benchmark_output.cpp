#include "core/experiments/benchmark/benchmark_output.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/compare/comparison_output.h"
#include "core/report/csv_report.h"
#include "core/report/summary_text.h"
#include "core/stats/descriptive.h"

#include <QJsonDocument>

namespace kneepoint {
namespace {

/// Spelled as in JMH's row names.
constexpr std::array sample_percentiles{"0.00", "0.50", "0.90", "0.95", "0.99", "0.999", "0.9999", "1.00"};

double operation_time(const BenchResult& result, double fraction) {
    return result.operations.percentile_ms(fraction) / 1000 * result.scale;
}

/// Formats with at least three decimals and four significant digits.
QString digits_of(double value) {
    return QString::number(
        value, 'f', value > 0 ? std::clamp(3 - static_cast<int>(std::floor(std::log10(value))), 3, 12) : 3);
}

/// Benchmark, Mode, Cnt, Score, Error and Units, empty where there is no value.
QList<QStringList> rows_of(const std::vector<BenchResult>& results, QString (*write)(double)) {
    QList<QStringList> rows;
    for (const BenchResult& result : results) {
        const Dataset& scores = result.scores;
        rows << QStringList{scores.name,
                            scores.mode,
                            QString::number(result.count()),
                            result.score() ? write(*result.score()) : "NaN",
                            result.error() ? write(*result.error()) : QString(),
                            scores.unit};
        // Failures get a row like JMH's secondary results, so that a saved table cannot flatter a variant
        // that failed.
        if (scores.failed_share > 0) {
            rows << QStringList{scores.name + ":failed",          scores.mode, {},
                                write(100 * scores.failed_share), {},          "%"};
        }
        for (const QString fraction : sample_percentiles) {
            if (result.mode == BenchMode::SampleTime && !result.operations.empty()) {
                rows << QStringList{scores.name + ":p" + fraction,
                                    scores.mode,
                                    {},
                                    write(operation_time(result, fraction.toDouble())),
                                    {},
                                    scores.unit};
            }
        }
    }
    return rows;
}

QByteArray jmh_csv(const Benchmark& benchmark) {
    QByteArray text = R"csv("Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit")csv"
                      "\r\n";
    for (const QStringList& row :
         rows_of(results_of(benchmark), [](double value) { return QString::number(value, 'f', 6); })) {
        text += QByteArrayList{csv_text(row[0]),
                               csv_text(row[1]),
                               QByteArray::number(benchmark.options.users),
                               row[2].isEmpty() ? "1" : row[2].toUtf8(),
                               row[3].toUtf8(),
                               row[4].isEmpty() ? "NaN" : row[4].toUtf8(),
                               csv_text(row[5])}
                    .join(',') +
                "\r\n";
    }
    return text;
}

QJsonValue jmh_number(double value) {
    return std::isfinite(value) ? QJsonValue(value) : "NaN";
}

QJsonObject jmh_metric(const BenchResult& result) {
    const double score = result.score().value_or(NAN);
    const double error = result.error().value_or(NAN);
    const std::vector<double> scores = known_values(result.scores);
    QJsonObject percentiles;
    for (const QString key :
         {"0.0", "50.0", "90.0", "95.0", "99.0", "99.9", "99.99", "99.999", "99.9999", "100.0"}) {
        const double fraction = key.toDouble() / 100;
        percentiles[key] =
            jmh_number(scores.empty()                         ? NAN
                       : result.mode == BenchMode::SampleTime ? operation_time(result, fraction)
                                                              : jmh_quantile(scores, fraction));
    }
    QJsonArray forks;
    for (const std::vector<double>& fork : result.raw) {
        QJsonArray iterations;
        std::ranges::transform(fork, std::back_inserter(iterations), jmh_number);
        forks << iterations;
    }
    return {{"score", jmh_number(score)},
            {"scoreError", jmh_number(error)},
            {"scoreConfidence", QJsonArray{jmh_number(score - error), jmh_number(score + error)}},
            {"scorePercentiles", percentiles},
            {"scoreUnit", result.scores.unit},
            {"rawData", forks}};
}

QByteArray jmh_json(const Benchmark& benchmark) {
    const BenchOptions& options = benchmark.options;
    QJsonArray array;
    for (const BenchResult& result : results_of(benchmark)) {
        const QString time = result.mode == BenchMode::SingleShot
                                 ? "single-shot"
                                 : plain_number(1000 * options.seconds) + " ms";
        array << QJsonObject{{"benchmark", result.scores.name},
                             {"mode", result.scores.mode},
                             {"threads", options.users},
                             {"forks", options.forks},
                             {"warmupIterations", options.warmup_for(result.mode)},
                             {"warmupTime", time},
                             {"warmupBatchSize", options.batch},
                             {"measurementIterations", options.iterations},
                             {"measurementTime", time},
                             {"measurementBatchSize", options.batch},
                             {"primaryMetric", jmh_metric(result)},
                             {"secondaryMetrics", QJsonObject()},
                             {"kneepoint", QJsonObject{{"version", KNEEPOINT_VERSION},
                                                       {"rounds_id", benchmark.rounds_id},
                                                       {"failed_share", result.scores.failed_share}}}};
    }
    return QJsonDocument(array).toJson();
}

} // namespace

TextTable results_table(const std::vector<BenchResult>& results) {
    TextTable table{{"Benchmark", "Mode", "Cnt", "Score", "Error", "Units"}, rows_of(results, digits_of)};
    for (QStringList& row : table.rows) {
        row[4].prepend(row[4].isEmpty() ? "" : "± ");
    }
    return table;
}

QString benchmark_text(const Benchmark& benchmark) {
    const std::vector<BenchResult> results = results_of(benchmark);
    const Comparison comparison = comparison_of(benchmark, results);
    const bool plots =
        !comparison.contrasts.empty() && benchmark.options.modes.size() == 1 &&
        std::ranges::all_of(results, [](const BenchResult& each) { return each.score().has_value(); });
    QString legend;
    for (std::size_t i = 0; plots && i < results.size(); ++i) {
        legend += letter_of(i).leftJustified(4) + results[i].scores.name + '\n';
    }
    return verdict_text(word_benchmark(benchmark, comparison)) +
           (plots ? dot_plot(comparison) + legend + '\n' : QString()) + aligned(results_table(results));
}

QJsonObject benchmark_json(const Benchmark& benchmark) {
    const std::vector<BenchResult> results = results_of(benchmark);
    QJsonArray array;
    for (const BenchResult& result : results) {
        QJsonObject percentiles;
        for (const QString fraction : sample_percentiles) {
            percentiles['p' + plain_number(100 * fraction.toDouble())] =
                result.operations.empty() ? QJsonValue() : operation_time(result, fraction.toDouble());
        }
        array << QJsonObject{
            {"name", result.scores.name},
            {"mode", result.scores.mode},
            {"count", json_count(result.count())},
            {"score", json_or_null(result.score())},
            {"error", json_or_null(result.error())},
            {"unit", result.scores.unit},
            {"ok", json_count(result.ok_vus)},
            {"failed", json_count(result.failures.total())},
            {"percentiles", result.mode == BenchMode::SampleTime ? percentiles : QJsonValue()},
            {"warnings", QJsonArray::fromStringList(result.scores.warnings)}};
    }
    return {{"results", array},
            {"comparisons", contrasts_json(comparison_of(benchmark, results))},
            {"stopped", benchmark.stopped},
            {"seed", benchmark.options.seed}};
}

std::optional<QByteArray> benchmark_file(const Benchmark& benchmark, const QString& suffix) {
    return suffix == "txt"    ? aligned(results_table(results_of(benchmark))).toUtf8()
           : suffix == "csv"  ? jmh_csv(benchmark)
           : suffix == "json" ? std::optional(jmh_json(benchmark))
                              : std::nullopt;
}

} // namespace kneepoint
