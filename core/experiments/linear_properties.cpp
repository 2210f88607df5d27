#include "core/experiments/linear_properties.h"

#include "core/base/format.h"
#include "core/plan/mean_vu.h"
#include "core/stats/descriptive.h"

#include <QObject>

#include <numbers>
#include <ranges>

namespace kneepoint {
namespace {

std::size_t slices_in(double seconds) {
    return static_cast<std::size_t>(std::llround(seconds * slices_per_second));
}

double sum_of(const std::vector<double>& counts, std::size_t from, std::size_t to) {
    return std::reduce(counts.begin() + std::min(std::ssize(counts), static_cast<std::ptrdiff_t>(from)),
                       counts.begin() + std::min(std::ssize(counts), static_cast<std::ptrdiff_t>(to)));
}

/// The VUs sent minus those completed ok, at the end of each slice. Comparing these cancels the noise of
/// arrivals.
std::vector<double> deficits(Trace trace, std::size_t slices) {
    trace.sent.resize(slices);
    trace.ok.resize(slices);
    std::ranges::transform(trace.sent, trace.ok, trace.sent.begin(), std::minus());
    std::partial_sum(trace.sent.begin(), trace.sent.end(), trace.sent.begin());
    return trace.sent;
}

/// The widest gap that lasts for two slices, so that one hiccup of a machine does not count.
double widest(const std::vector<double>& gaps) {
    double found = 0;
    for (std::size_t i = 1; i < gaps.size(); ++i) {
        found = std::max(found, std::min(std::abs(gaps[i - 1]), std::abs(gaps[i])));
    }
    return found;
}

/// A property fails if the deviation is beyond chance. It holds only if chance is small beside the `count` of
/// VUs, and is undecided otherwise.
Property weigh(double deviation, double sigma, double count) {
    const double allowed = 0.02 * count + 3 * sigma;
    return {deviation > allowed       ? std::optional(false)
            : 3 * sigma > 0.1 * count ? std::nullopt
                                      : std::optional(true),
            deviation, allowed};
}

QString too_weak() {
    return QObject::tr("Too few VUs succeeded to tell. Use longer probes, or a lower rate if many failed.");
}

QString whole(double count) {
    return format_count(std::llround(count));
}

/// The variance that failures add to a count of ok VUs.
double failure_variance(const Run& run) {
    const Outcomes& outcomes = run.totals.completed_here;
    return static_cast<double>(std::min(outcomes.ok(), outcomes.failures.total_judged()));
}

void judge_additivity(double noise, Linearity& result) {
    const std::size_t slices = slices_in(result.options.seconds);
    std::vector<double> gaps = deficits(result.x3, slices);
    for (const Trace* part : {&result.x1, &result.x2}) {
        std::ranges::transform(gaps, deficits(*part, slices), gaps.begin(), std::minus());
    }
    Property& property = result.additivity =
        weigh(widest(gaps), std::sqrt(2 * (noise + 1)), sum_of(result.x3.sent, 0, slices));
    if (!property.holds) {
        property.sentence = too_weak();
    } else {
        property.sentence =
            (*property.holds ? QObject::tr("Holds: two loads together got what they got "
                                           "apart, to within %1 VUs. Up to %2 could be chance.")
                             : QObject::tr("Fails: two loads together were up to %1 VUs off "
                                           "what they got apart. Only %2 could be chance."))
                .arg(whole(*property.deviation), whole(*property.allowed));
    }
}

void judge_scaling(double latency_s, double failures, Linearity& result) {
    const std::size_t to = slices_in(result.inner_to_s);
    // Responses to the doubled load begin one latency after the load does.
    const std::size_t lag =
        slices_in(std::min(2 * latency_s + 0.125, result.inner_from_s) + 1.5 * result.vu_length_s);
    const std::size_t from = std::min(slices_in(result.inner_from_s) + lag, to - 1);
    const double single = sum_of(result.x1.ok, from, to);
    const double doubled = sum_of(result.x3.ok, from, to);
    const double in_flight = result.options.rate * latency_s / std::numbers::ln2;
    const double variance =
        std::min(doubled, 2 * in_flight + 2 * failures) + 4 * std::min(single, in_flight + failures) + 2;
    Property& property = result.scaling =
        weigh(std::abs(doubled - 2 * single), std::sqrt(variance), 2 * single);
    if (!property.holds || single == 0) {
        property = {.sentence = too_weak()};
        return;
    }
    const double window_s = static_cast<double>(to - from) / slices_per_second;
    property.sentence =
        (*property.holds
             ? QObject::tr("Holds: twice the load got %1 times the throughput, %2 against %3 ok a second.")
             : QObject::tr("Fails: twice the load got %1 times the throughput, %2 against %3 ok a second."))
            .arg(format_number(doubled / single), format_number(doubled / window_s),
                 format_number(single / window_s));
}

} // namespace

void describe_impulse(const Trace& burst, const Outcomes& outcomes, Linearity& result) {
    const double sent = sum_of(burst.sent, 0, burst.sent.size());
    std::ranges::transform(burst.ok, std::back_inserter(result.impulse_response),
                           [&](double ok) { return ok / sent; });
    result.impulse_sentence =
        outcomes.ok() == 0 ? QObject::tr("None of a burst of %1 VUs succeeded.").arg(whole(sent))
                           : QObject::tr("Of %1 VUs sent in a quarter second, %2 succeeded: half of "
                                         "those within %3, and all within %4.")
                                 .arg(whole(sent), format_percent(static_cast<double>(outcomes.ok()) / sent),
                                      format_latency(outcomes.ok_latency.percentile_ms(0.5)),
                                      format_latency(outcomes.ok_latency.max_ms()));
}

void judge_sum(const Run& first, const Run& second, const Run& sum, bool at_rest, Linearity& result) {
    Histogram apart = first.totals.completed_here.ok_latency;
    apart += second.totals.completed_here.ok_latency;
    const double apart_ms = apart.percentile_ms(0.5);
    // Random pauses scatter the VUs' ends as latency does: by about a third of their range.
    const double scatter_s =
        apart_ms / 1000 + pause_range_s(sum.plan) / 3 / std::sqrt(steps_per_vu(sum.plan));
    judge_additivity(result.options.rate * scatter_s / std::numbers::ln2 + failure_variance(first) +
                         failure_variance(second),
                     result);
    judge_scaling(scatter_s, failure_variance(first), result);
    for (Property* property : {&result.additivity, &result.scaling}) {
        if (!at_rest && property->holds.value_or(false)) {
            property->holds.reset();
            property->sentence = QObject::tr("The server was still busy with the probe before, so this "
                                             "proves nothing. Test a lower rate.");
        }
    }
    const Histogram& together = sum.totals.completed_here.ok_latency;
    if (result.additivity.holds.value_or(false) && !together.empty() &&
        together.percentile_ms(0.5) > 1.5 * apart_ms + 2) {
        result.wording.detail =
            QObject::tr("But its median latency rose from %1 to %2, so the knee is near.")
                .arg(format_latency(apart_ms), format_latency(together.percentile_ms(0.5)));
    }
}

void judge_shift(Linearity& result) {
    const std::size_t slices = slices_in(result.options.seconds);
    const std::size_t shift = slices_in(result.shift_s);
    const std::vector<double> early = deficits(result.x3, slices);
    std::vector<double> gaps = deficits(result.x4, slices + shift);
    gaps.erase(gaps.begin(), gaps.begin() + static_cast<std::ptrdiff_t>(shift));
    const double sigma = std::sqrt(std::ranges::max(early) + std::ranges::max(gaps) + 1);
    std::ranges::transform(gaps, early, gaps.begin(), std::minus());
    Property& property = result.time_invariance =
        weigh(widest(gaps), sigma, sum_of(result.x3.sent, 0, slices));
    if (!property.holds) {
        property.sentence = too_weak();
    } else {
        property.sentence =
            (*property.holds
                 ? QObject::tr(
                       "Holds: the same load %1 later got the same responses, to within %2 VUs. Up to "
                       "%3 could be chance.")
                 : QObject::tr(
                       "Fails: the same load %1 later was up to %2 VUs off. Only %3 could be chance."))
                .arg(format_duration(result.shift_s), whole(*property.deviation), whole(*property.allowed));
    }
}

void judge_endurance(const Run& light, const Report& held, Linearity& result) {
    const Run& run = held.run;
    // Judge only the last seconds, since a burst allowance may run out just before the end.
    constexpr std::size_t last_seconds = 2;
    double sent = 0;
    double failed = 0;
    for (const Second& second : std::span(run.series).first(static_cast<std::size_t>(run.info.duration_s)) |
                                    std::views::reverse | std::views::take(last_seconds)) {
        sent += static_cast<double>(second.sent);
        failed += static_cast<double>(second.planned_here.failures.total_judged());
    }
    const Outcomes& usual = light.totals.completed_here;
    const double expected = sent * error_rate(usual.ok(), usual.failures).value_or(0);
    Property& property = result.endurance =
        weigh(std::max(0.0, failed - expected), std::sqrt(2 * expected + failed + 1), sent);
    const auto& point = held.verdict.breaking_point;
    property.holds = property.holds != false && !(point && point->high < result.options.rate);
    property.sentence =
        (*property.holds ? QObject::tr("Holds: it kept up with %1 VU/s for %2. A burst "
                                       "allowance that lasts longer would not show.")
                         : QObject::tr("Fails: it did not keep up with %1 VU/s for %2, so "
                                       "the short probes were absorbed by a burst allowance or a queue."))
            .arg(format_number(result.options.rate), format_duration(run.info.duration_s));
}

void conclude(const QString& obstacle, Linearity& result) {
    const QString rate = format_number(result.options.rate);
    if (!result.additivity.holds.value_or(true) || !result.scaling.holds.value_or(true) ||
        result.endurance.holds == false) {
        result.linear = false;
        if (result.time_invariance.sentence.isEmpty()) {
            result.time_invariance.sentence =
                QObject::tr("Not tested: it cannot be measured on a server that is overloaded.");
        }
        result.wording = {QObject::tr("Not linear up to %1 VU/s").arg(rate),
                          QObject::tr("Throughput does not keep up with the load, so a light test cannot be "
                                      "scaled up to this rate. "
                                      "Search for the breaking point to see where that starts.")};
    } else if (result.additivity.holds) {
        result.linear = true;
        const QString note =
            result.time_invariance.holds.value_or(true)
                ? result.wording.detail
                : QObject::tr("But it responded differently to the same load the second time.");
        result.wording = {
            QObject::tr("Linear up to %1 VU/s").arg(rate),
            QObject::tr("Throughput follows the load in this range. That says nothing about higher rates. %1")
                .arg(note)
                .trimmed()};
    } else {
        result.wording = {QObject::tr("Cannot tell whether it is linear up to %1 VU/s").arg(rate),
                          obstacle.isEmpty() ? result.additivity.sentence : obstacle};
    }
    for (QString* sentence :
         {&result.additivity.sentence, &result.scaling.sentence, &result.time_invariance.sentence,
          &result.endurance.sentence, &result.impulse_sentence}) {
        if (sentence->isEmpty()) {
            *sentence = QObject::tr("Not tested.");
        }
    }
}

} // namespace kneepoint
