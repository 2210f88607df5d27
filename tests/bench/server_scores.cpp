#include "tests/bench/server_scores.h"

#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"

namespace kneepoint::bench {
namespace {

/// A figure that was not given is as wrong as can be.
constexpr double missing = INFINITY;

QString as_percent(double share, bool with_sign = false) {
    return share == missing ? "none" : QString::asprintf(with_sign ? "%+.1f%%" : "%.1f%%", 100 * share);
}

double error_of(const QJsonObject& found, double capacity) {
    return found["rate"].toDouble(missing) / capacity - 1;
}

/// Of the breaking point, or else of "at least".
double excess_of(const QJsonObject& found, double capacity) {
    return found["rate"].toDouble(found["at_least"].toDouble()) / capacity - 1;
}

bool interval_holds(const QJsonObject& found, const CaseResult& result) {
    const auto [low, high] = std::minmax(result.before.vus_per_s, result.after.vus_per_s);
    return found["rate"].isDouble() && found["low"].toDouble() <= high && found["high"].toDouble() >= low;
}

QString describe(const QJsonObject& found, const CaseResult& result) {
    if (!found["rate"].isDouble()) {
        return found["at_least"].isDouble() ? QString::asprintf("at least %.1f", found["at_least"].toDouble())
                                            : "none";
    }
    return QString::asprintf("%.1f (%.1f to %.1f%s) ", found["rate"].toDouble(), found["low"].toDouble(),
                             found["high"].toDouble(), interval_holds(found, result) ? "" : ", misses") +
           as_percent(error_of(found, result.capacity()), true);
}

double prediction_error(const CaseResult& result, const char* key) {
    return result.prediction[QLatin1String(key)].toDouble(missing);
}

} // namespace

void report_case(const QString& name, const CaseResult& result) {
    const double doubt = std::abs(result.after.vus_per_s - result.capacity());
    report(QString::asprintf("%-16s %5.2f ± %.2f VU/s by wrk", qPrintable(name), result.capacity(), doubt),
           QString("ramp %1 search %2 predicted: throughput %3 (noise %6), failed %4, p50 %5")
               .arg(describe(result.ramp, result).leftJustified(35),
                    describe(result.search, result).leftJustified(35),
                    as_percent(prediction_error(result, "throughput_error")),
                    as_percent(prediction_error(result, "failed_error"), true),
                    as_percent(prediction_error(result, "latency_error")), as_percent(result.noise)));
}

void report_summary(const std::vector<CaseResult>& results) {
    const auto each = [&](const auto& figure) {
        std::vector<double> figures;
        std::ranges::transform(results, std::back_inserter(figures), figure);
        return figures;
    };
    const auto how_many = [&](const auto& holds) {
        return QString("%1 of %2").arg(std::ranges::count_if(results, holds)).arg(results.size());
    };
    const auto worst = [&](const auto& error) {
        std::vector<double> errors = each([&](const CaseResult& result) { return std::abs(error(result)); });
        const std::size_t absent = std::erase(errors, missing);
        return as_percent(errors.empty() ? missing : std::ranges::max(errors)) +
               (absent > 0 ? QString(", and no figure in %1").arg(absent) : QString());
    };
    const auto ramp_error = [](const CaseResult& result) {
        return std::abs(error_of(result.ramp, result.capacity()));
    };
    // A missing breaking point counts as an error of 100%, so that the median is always a number.
    const double median_error =
        median(each([&](const CaseResult& result) { return std::min(1.0, ramp_error(result)); }));
    const double excess = std::ranges::max(each([](const CaseResult& result) {
        return std::max(excess_of(result.ramp, result.capacity()),
                        excess_of(result.search, result.capacity()));
    }));

    report("Ramps: median error (target: under 1%)", as_percent(median_error));
    report("  within 3% (nine in ten)",
           how_many([&](const CaseResult& result) { return ramp_error(result) <= 0.03; }));
    report("  intervals that hold (nine in ten)",
           how_many([](const CaseResult& result) { return interval_holds(result.ramp, result); }));
    report("Search: worst error (3%)",
           worst([](const CaseResult& result) { return error_of(result.search, result.capacity()); }));
    report("Highest over-estimate of either (5%)", as_percent(excess, true));
    for (const auto& line : {std::pair("Predictions: worst throughput error (10%)", "throughput_error"),
                             std::pair("  failed, as a share of all VUs (5%)", "failed_error"),
                             std::pair("  p50 (25%)", "latency_error")}) {
        report(line.first,
               worst([&](const CaseResult& result) { return prediction_error(result, line.second); }));
    }
}

} // namespace kneepoint::bench
