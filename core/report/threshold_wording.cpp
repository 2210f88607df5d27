#include "core/report/threshold_wording.h"

#include "core/base/format.h"
#include "core/plan/masking.h"

#include <QObject>

namespace kneepoint {
namespace {

QString format_load(std::optional<double> rate, std::optional<double> users) {
    const QString per_s = format_number(rate.value_or(0));
    return users ? QObject::tr("%1 VU/s (users: %2)").arg(per_s, format_count(std::llround(*users)))
                 : QObject::tr("%1 VU/s").arg(per_s);
}

QString statistic_of(const Threshold& threshold) {
    return threshold.name == "p999_ms" ? "p99.9" : threshold.name.chopped(3);
}

QString crossing_sentence(const WithinThresholds& within) {
    const QString held = format_load(within.rate, within.held_users);
    const QString missed = format_load(within.fails_at, within.missed_users);
    switch (within.kind) {
    case WithinThresholds::Kind::TooLittleData:
        return QObject::tr(
            "This run is too short, or too disturbed, to show a load at which the thresholds hold.");
    case WithinThresholds::Kind::OnlyRedirects:
        return QObject::tr("No load can be judged by redirects alone.");
    case WithinThresholds::Kind::MissedFromStart:
        return QObject::tr("The thresholds were missed even at %1.").arg(missed);
    case WithinThresholds::Kind::MissedWithTooLittleBelow:
        return QObject::tr("The thresholds were missed at %1, and the run has too little below that to show "
                           "where they hold.")
            .arg(missed);
    case WithinThresholds::Kind::HeldToBreakingPoint:
        return QObject::tr("The thresholds held up to the breaking point, %1 VU/s.")
            .arg(format_number(*within.rate));
    case WithinThresholds::Kind::HeldThenMissed:
        return QObject::tr("The thresholds held up to %1, and were missed at %2.").arg(held, missed);
    case WithinThresholds::Kind::NeverMissed:
        return QObject::tr("The thresholds held up to %1, the highest load that this run can vouch for.")
            .arg(held);
    }
    return {};
}

} // namespace

QString label_of(const Threshold& threshold) {
    QString label = threshold.is_on_capacity() ? QObject::tr("Capacity")
                    : threshold.name == "error_rate"
                        ? QObject::tr("Error rate")
                        : statistic_of(threshold) + ' ' +
                              (threshold.figure ? label_of(*threshold.figure) : QObject::tr("latency"));
    if (!threshold.step.isEmpty()) {
        label += threshold.step == every_request
                     ? QObject::tr(" of every request")
                     : QObject::tr(" of %1").arg(shareable(threshold.step).simplified());
    }
    label += threshold.from_s ? QObject::tr(" from %1").arg(format_duration(*threshold.from_s)) : QString();
    return label +
           (threshold.to_s ? QObject::tr(" until %1").arg(format_duration(*threshold.to_s)) : QString());
}

QString format_figure(const Threshold& threshold, double value) {
    // Three digits could make a figure look like the limit that it misses, or 99.96% like 100%.
    constexpr double max_below_one = 0.999999;
    const bool is_nearly_all = threshold.name == "error_rate" && value > 0.999 && value < 1;
    value = is_nearly_all ? std::min(value, max_below_one) : value;
    const bool is_close = is_nearly_all || std::abs(value - threshold.limit) <= 0.01 * threshold.limit;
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

QString describe_doubt(const ThresholdResult& result) {
    if (!result.doubt) {
        return {};
    }
    const Doubt& doubt = *result.doubt;
    switch (doubt.reason) {
    case Doubt::Reason::TooFewOutcomes:
        return QObject::tr("it needs %1 outcomes, and has %2").arg(min_outcomes).arg(doubt.count);
    case Doubt::Reason::TooFewOkOutcomes:
        return QObject::tr("it needs %1 ok outcomes, and has %2").arg(min_outcomes).arg(doubt.count);
    case Doubt::Reason::DroppedVus:
        return QObject::tr("it leaves out dropped VUs (%1)").arg(format_count(doubt.count));
    case Doubt::Reason::CutShort:
        return QObject::tr("%1 were cut short").arg(format_count(doubt.count));
    case Doubt::Reason::TimedOut:
        return QObject::tr("%1 timed out, and may have been slower than the limit")
            .arg(format_count(doubt.count));
    case Doubt::Reason::EndedEarly:
        return QObject::tr("the run ended early, or lost its users");
    case Doubt::Reason::GeneratorLimited:
        return QObject::tr("the generator was the limit");
    case Doubt::Reason::OnlyRedirects:
        return QObject::tr("every response was a redirect that was not followed");
    case Doubt::Reason::ServerDown:
        return QObject::tr("the server stopped responding");
    case Doubt::Reason::FailedBelowLimit:
        return QObject::tr("requests failed from %1").arg(format_figure(result.threshold, doubt.rate));
    case Doubt::Reason::LimitWithinInterval:
        return QObject::tr(
            "that lies within the breaking point's interval, which a longer overload would narrow");
    case Doubt::Reason::TooLittleData:
        return QObject::tr("there is too little data");
    case Doubt::Reason::LoadBelowLimit:
        return QObject::tr("the server showed no breaking point, and the load served stayed below the limit");
    }
    return {};
}

QString describe(const ThresholdResult& result) {
    const Threshold& threshold = result.threshold;
    const QString limit = format_figure(threshold, threshold.limit);
    if (!result.passed) {
        return QObject::tr("%1 cannot be judged against %2: %3.")
            .arg(label_of(threshold), limit, describe_doubt(result));
    }
    const QString sentence =
        threshold.is_on_capacity()
            ? (*result.passed ? QObject::tr("%1 is at least the %3 required: %2 were served.")
                              : QObject::tr("%1 is %2, below the %3 required."))
        : *result.passed ? QObject::tr("%1 is %2, within its limit of %3.")
                         : QObject::tr("%1 is %2, over its limit of %3.");
    const QString figure = format_figure(threshold, result.value.value_or(0));
    return sentence.arg(label_of(threshold),
                        result.of_ok_only ? QObject::tr("%1 for those that succeeded").arg(figure) : figure,
                        limit);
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

QString chats_sentence(const WithinThresholds& within, const Plan& plan) {
    const auto is_one_chat = [](const Node& scenario) {
        return scenario.children.size() == 1 && scenario.children.front().is_request() &&
               scenario.scenario().loops.value_or(1) == 1 &&
               scenario.children.front().request().stream.kind == StreamOptions::Kind::Llm;
    };
    QStringList limits;
    for (const Threshold& each : plan.thresholds) {
        if (each.figure) {
            limits << QObject::tr("the %1 under %2 (%3)")
                          .arg(label_of(*each.figure), format_latency(each.limit), statistic_of(each));
        }
    }
    limits.removeDuplicates();
    return within.rate && !limits.isEmpty() && std::ranges::all_of(plan.scenarios, is_one_chat)
               ? QObject::tr("Serves %1 chats a second with %2.")
                     .arg(format_number(*within.rate), limits.join(QObject::tr(" and ")))
               : QString();
}

QString describe(const WithinThresholds& within, const Plan& plan) {
    QString sentence = (chats_sentence(within, plan) + ' ' + crossing_sentence(within)).trimmed();
    if (within.outgrown_at_s) {
        sentence += ' ' + QObject::tr("That leaves out misses at %1, which the server outgrew.")
                              .arg(format_duration(*within.outgrown_at_s));
    }
    return sentence;
}

} // namespace kneepoint
