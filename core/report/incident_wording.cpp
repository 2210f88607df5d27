#include "core/report/incident_wording.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

QString stalls_sentence(const Verdict& verdict) {
    if (verdict.stalls.empty()) {
        return {};
    }
    const Stall& first = verdict.stalls.front();
    const QString from = format_duration(static_cast<double>(first.begin));
    const QString length = format_duration(
        std::max(1.0, std::round(std::ranges::max(verdict.stalls, {}, &Stall::lost_s).lost_s)));
    if (verdict.stall_period_s) {
        return QObject::tr("It pauses for about %1 every %2, whatever the load.")
            .arg(length, format_duration(std::round(*verdict.stall_period_s)));
    }
    if (verdict.stalls.size() > 1) {
        return QObject::tr("It stalled %1 times, first at %2, for up to %3, and recovered.")
            .arg(QString::number(verdict.stalls.size()), from, length);
    }
    return (first.refuses
                ? QObject::tr("It had an outage at %1, for about %2, that was not the load's doing.")
                : QObject::tr("It stalled at %1 for about %2, which was not the load's doing."))
        .arg(from, length);
}

} // namespace

QStringList incident_sentences(const Verdict& verdict) {
    QStringList sentences;
    if (verdict.cold_until_s) {
        sentences << QObject::tr("It was slow for its first %1: a cold start.")
                         .arg(format_duration(*verdict.cold_until_s));
    }
    if (verdict.spike_until_s) {
        sentences << QObject::tr("It fell behind under its first, higher load, and was back only after %1.")
                         .arg(format_duration(*verdict.spike_until_s));
    }
    if (const auto& earlier = verdict.earlier) {
        sentences << (earlier->was_lower
                          ? QObject::tr("Its capacity was only %1 VU/s until %2, and then rose.")
                      : verdict.symptoms.is_rate_limit
                          ? QObject::tr(
                                "It let up to %1 VU/s through until %2, when its burst allowance ran out.")
                          : QObject::tr("It served %1 VU/s until %2, but did not keep that up."))
                         .arg(format_number(earlier->rate), format_duration(earlier->until_s));
    }
    if (verdict.stumbled_at_s) {
        sentences << QObject::tr("It stumbled at %1 and recovered, so that was not the load.")
                         .arg(format_duration(*verdict.stumbled_at_s));
    }
    return sentences << stalls_sentence(verdict);
}

} // namespace kneepoint
