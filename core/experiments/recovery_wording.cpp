#include "core/experiments/recovery_wording.h"

#include "core/base/format.h"

#include <QObject>

#include <algorithm>

namespace kneepoint {
namespace {

QString outcome_of(const SpikeTrial& trial) {
    if (trial.recovered == true) {
        return trial.recovery_s <= 1
                   ? QObject::tr("recovered at once")
                   : QObject::tr("recovered after %1").arg(format_duration(trial.recovery_s));
    }
    return (trial.recovered
                ? QObject::tr("still down after %1, serving %2 a second")
                : QObject::tr("not back after %1, which is too soon to tell; serving %2 a second"))
        .arg(format_duration(std::round(trial.watched_s)), format_number(trial.throughput));
}

/// The trial with this outcome that is nearest to the threshold. Null if there is none.
const SpikeTrial* nearest_trial(const SpikeRecovery& result, bool recovered) {
    const SpikeTrial* nearest = nullptr;
    for (const SpikeTrial& each : result.trials) {
        if (each.recovered == recovered && (nearest == nullptr || (each.rate > nearest->rate) == recovered)) {
            nearest = &each;
        }
    }
    return nearest;
}

QString doubt_sentence(const SpikeRecovery& result) {
    switch (result.doubt) {
    case SpikeRecovery::Doubt::NoCapacity:
        return QObject::tr("The test needs an overload, and the search found none. %1")
            .arg(result.capacity.wording.whole());
    case SpikeRecovery::Doubt::CeilingTooLow:
        return QObject::tr("The ceiling is too close to the capacity for a spike. Raise it to %1 VU/s.")
            .arg(format_number(std::ceil(3 * result.capacity.verdict.breaking_point->value)));
    case SpikeRecovery::Doubt::NoTimeouts:
        return QObject::tr("The spike was too short to make requests wait out their timeout of %1, so "
                           "nothing was retried. Allow the test more time, or raise the ceiling.")
            .arg(format_duration(result.options.patience.timeout_s));
    default:
        return QObject::tr("The backlog of a spike took too long to drain. Allow the test more time.");
    }
}

} // namespace

QString describe(const SpikeTrial& trial) {
    return QObject::tr("then %1 VU/s: %2").arg(format_number(trial.rate), outcome_of(trial));
}

Wording word_recovery(const SpikeRecovery& result, bool was_stopped) {
    const SpikeTrial* good = nearest_trial(result, true);
    const SpikeTrial* stuck = nearest_trial(result, false);
    QString headline = QObject::tr("Recovery is not known");
    QStringList detail;
    if (const auto& capacity = result.capacity.verdict.breaking_point; capacity && !result.trials.empty()) {
        detail << QObject::tr("Its capacity is %1 VU/s, and the spike was %2 VU/s for %3.")
                      .arg(format_number(capacity->value), format_number(result.spike_rate),
                           format_duration(result.spike_s));
    }
    for (const SpikeTrial* trial : {good, stuck}) {
        if (trial != nullptr) {
            detail << (trial == good ? QObject::tr("Under %1 VU/s it %2.")
                                     : QObject::tr("Under %1 VU/s it was %2."))
                          .arg(format_number(trial->rate), outcome_of(*trial));
        }
    }
    const bool has_retries = result.options.patience.retry.times > 0;
    if (const auto& below = result.recovers_below; result.metastable == true) {
        headline = below ? QObject::tr("After a spike it recovers only below %1 VU/s (%2–%3)")
                               .arg(format_number(below->value), format_number(below->low),
                                    format_number(below->high))
                         : QObject::tr("After a spike it stayed down, even under %1 VU/s")
                               .arg(format_number(stuck->rate));
        detail << (has_retries ? QObject::tr("Retries keep it overloaded: allow fewer, or have the server "
                                             "drop requests that have waited too long.")
                               : QObject::tr("Its own backlog keeps it slow, and a longer spike would need a "
                                             "lower load still: limit its queue."));
    } else if (result.metastable == false) {
        headline = good->recovery_s <= 2 ? QObject::tr("Recovers at once")
                                         : QObject::tr("Recovers as soon as its queue has drained");
        detail << (has_retries
                       ? QString()
                       : QObject::tr(
                             "The plan has no retries. If real clients have, add them and test again."));
    } else {
        detail << (was_stopped ? QObject::tr("The test was stopped early.") : doubt_sentence(result));
    }
    detail << (result.was_left_down
                   ? QObject::tr("It was still working off the backlog when the time ran out.")
                   : QString());
    detail.removeAll(QString());
    return {headline, detail.join(' ')};
}

} // namespace kneepoint
