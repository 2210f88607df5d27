#include "core/analysis/thresholds.h"

#include "core/analysis/generator_limits.h"
#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr int least_outcomes = 20;

using Limits = std::vector<std::optional<Drop>>;

/// Whether the generator was the limit in the threshold's stretch of the run, or within `reach_s` after it.
bool is_tainted(const Threshold& threshold, const Run& run, const Limits& limits, double reach_s) {
    const double from_s = std::max(run.plan.warmup_s, threshold.from_s.value_or(0));
    const double to_s = threshold.to_s.value_or(INFINITY) + reach_s;
    for (auto i = static_cast<std::size_t>(from_s); i < limits.size() && static_cast<double>(i) < to_s; ++i) {
        if (limits[i]) {
            return true;
        }
    }
    return false;
}

ThresholdResult judge_errors(const Threshold& threshold, const Outcomes& outcomes) {
    const auto ended = static_cast<double>(outcomes.ok() + outcomes.failures.total_judged());
    const double allowed = threshold.limit * ended;
    return {.threshold = threshold,
            .value = error_rate(outcomes.ok(), outcomes.failures),
            .fails_clearly =
                static_cast<double>(outcomes.failures.total_judged()) > allowed + 3 * std::sqrt(allowed)};
}

ThresholdResult judge_latency(const Threshold& threshold, const Outcomes& outcomes) {
    Histogram all = outcomes.ok_latency;
    all += outcomes.failed_latency;
    const auto figures = figures_of(all);
    if (!figures) {
        return {threshold};
    }
    const QString key = threshold.name.chopped(3);
    const double value = (*figures).*std::ranges::find_if(latency_figure_keys, [&](const auto& each) {
                                         return key == each.first;
                                     })->second;
    // The digits of p99 or p999 are its fraction's. The mean stands or falls with the median.
    const double fraction = key == "max"    ? 1
                            : key == "min"  ? 0
                            : key == "mean" ? 0.5
                                            : ("0." + key.mid(1)).toDouble();
    const double by_chance = 3 * std::sqrt(fraction * (1 - fraction) / static_cast<double>(all.count()));
    return {.threshold = threshold,
            .value = value,
            .fails_clearly = all.percentile_ms(std::max(0.0, fraction - by_chance)) > threshold.limit};
}

ThresholdResult judge_outcomes(const Threshold& threshold, const Outcomes& outcomes, const Run& run,
                               const Limits& limits) {
    const bool is_on_errors = threshold.name == "error_rate";
    ThresholdResult result =
        is_on_errors ? judge_errors(threshold, outcomes) : judge_latency(threshold, outcomes);
    if (run.info.imported && result.value && !is_on_errors && threshold.name != "mean_ms") {
        // JMeter's times are whole milliseconds, so a percentile often equals its limit.
        result.value = std::round(*result.value);
    }
    const std::int64_t ended = outcomes.ok() + outcomes.failures.total_judged();
    const bool within = result.value <= threshold.limit;
    // A late generator adds latency and timeouts, but the server's own errors stand.
    const bool server_failed = is_on_errors && static_cast<double>(outcomes.failures.total_judged() -
                                                                   outcomes.failures.of(Cause::Timeout)) >
                                                   threshold.limit * static_cast<double>(ended);
    const bool was_cut = (run.info.state == RunState::Stopped || run.info.state == RunState::Unfinished) &&
                         run.info.duration_s < threshold.to_s.value_or(run.plan.profile.duration_s());
    // A generator that stalls just after the stretch is late to read the stretch's last answers.
    const double reach_s = within ? 0 : is_on_errors ? run.plan.timeout_s : result.value.value_or(0) / 1000;
    if (ended < least_outcomes) {
        result.doubt = QObject::tr("it needs %1 outcomes, and has %2").arg(least_outcomes).arg(ended);
    } else if (is_tainted(threshold, run, limits, reach_s) && !server_failed) {
        result.doubt = QObject::tr("the generator was the limit");
    } else if (within && was_cut) {
        result.doubt = QObject::tr("the run ended early");
    } else {
        result.passed = within;
    }
    result.fails_clearly = result.fails_clearly && result.passed == false;
    return result;
}

} // namespace

ThresholdResult judge_capacity(const Threshold& threshold, const Verdict& verdict) {
    ThresholdResult result{threshold,
                           verdict.breaking_point ? verdict.breaking_point->value : verdict.at_least};
    if (verdict.breaking_point || result.value >= threshold.limit) {
        result.passed = result.value >= threshold.limit;
        result.fails_clearly = verdict.breaking_point && verdict.breaking_point->high < threshold.limit;
    } else if (verdict.kind == Verdict::Kind::FailsFromStart && (verdict.never_light || !verdict.at_least)) {
        result.passed = false;
    } else {
        result.doubt =
            verdict.kind == Verdict::Kind::GeneratorLimited ? QObject::tr("the generator was the limit")
            : verdict.kind == Verdict::Kind::TooLittleData
                ? QObject::tr("there is too little data")
                : QObject::tr(
                      "the server showed no breaking point, and the load served stayed below the limit");
    }
    return result;
}

std::vector<ThresholdResult> judge_thresholds(const Run& run, const Verdict& verdict) {
    std::vector<ThresholdResult> results;
    const Limits limits = generator_limits(run);
    results.reserve(run.plan.thresholds.size());
    for (const Threshold& threshold : run.plan.thresholds) {
        results.push_back(threshold.is_on_capacity()
                              ? judge_capacity(threshold, verdict)
                              : judge_outcomes(threshold, run.watched.at(results.size()), run, limits));
    }
    return results;
}

std::optional<bool> all_passed(const std::vector<ThresholdResult>& results) {
    const auto count = [&](std::optional<bool> passed) {
        return std::ranges::count(results, passed, &ThresholdResult::passed);
    };
    return count(false) > 0 ? false : count(std::nullopt) > 0 ? std::optional<bool>() : true;
}

QString label_of(const Threshold& threshold) {
    QString label = threshold.is_on_capacity() ? QObject::tr("Capacity")
                    : threshold.name == "error_rate"
                        ? QObject::tr("Error rate")
                        : QObject::tr("%1 latency")
                              .arg(threshold.name == "p999_ms" ? "p99.9" : threshold.name.chopped(3));
    label += threshold.step.isEmpty() ? QString() : QObject::tr(" of %1").arg(threshold.step.simplified());
    label += threshold.from_s ? QObject::tr(" from %1").arg(format_duration(*threshold.from_s)) : QString();
    return label +
           (threshold.to_s ? QObject::tr(" until %1").arg(format_duration(*threshold.to_s)) : QString());
}

QString format_figure(const Threshold& threshold, double value) {
    // Three digits could make a figure look like the limit that it misses.
    const bool is_close = std::abs(value - threshold.limit) <= 0.01 * threshold.limit;
    const auto number = [&](double shown) {
        return !is_close ? format_number(shown)
                         : number_locale().toString(QString::number(shown, 'g', 6).toDouble(), 'f',
                                                    QLocale::FloatingPointShortest);
    };
    return threshold.is_on_capacity()       ? QObject::tr("%1 VU/s").arg(number(value))
           : threshold.name == "error_rate" ? number(100 * value) + '%'
           : value >= 1000                  ? QObject::tr("%1 s").arg(number(value / 1000))
                                            : QObject::tr("%1 ms").arg(number(value));
}

QString outcome_of(const ThresholdResult& result) {
    return !result.passed   ? QObject::tr("not judged")
           : *result.passed ? QObject::tr("passed")
                            : QObject::tr("failed");
}

QString describe(const ThresholdResult& result) {
    const Threshold& threshold = result.threshold;
    const QString limit = format_figure(threshold, threshold.limit);
    if (!result.passed) {
        return QObject::tr("%1 cannot be judged against %2: %3.")
            .arg(label_of(threshold), limit, result.doubt);
    }
    const QString sentence =
        threshold.is_on_capacity()
            ? (*result.passed ? QObject::tr("%1 is at least the %3 required: %2 were served.")
                              : QObject::tr("%1 is %2, below the %3 required."))
        : *result.passed ? QObject::tr("%1 is %2, within its limit of %3.")
                         : QObject::tr("%1 is %2, over its limit of %3.");
    return sentence.arg(label_of(threshold), format_figure(threshold, result.value.value_or(0)), limit);
}

QString summarise(const std::vector<ThresholdResult>& results) {
    if (results.empty()) {
        return {};
    }
    const std::optional<bool> passed = all_passed(results);
    const QString outcome = outcome_of({.passed = passed});
    return results.size() == 1 ? QObject::tr("Threshold %1").arg(outcome)
                               : QObject::tr("%1 of %2 thresholds %3")
                                     .arg(std::ranges::count(results, passed, &ThresholdResult::passed))
                                     .arg(results.size())
                                     .arg(outcome);
}

} // namespace kneepoint
