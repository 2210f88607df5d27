#include "core/report/figures.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

std::vector<Figure> headline_figures(const Run& run) {
    const QString none = "–";
    const Outcomes& all = run.totals.completed_here;
    const auto rate = error_rate(all.ok(), all.failures);
    const QString failed = rate ? format_percent(*rate) : none;
    // An error rate alone would look fine however much of the load was never sent.
    const auto dropped = static_cast<double>(run.totals.dropped.total());
    const auto with_drops = [&](const QString& caption) {
        return dropped == 0 ? caption
                            : QObject::tr("failed, %1 dropped")
                                  .arg(format_percent(dropped / static_cast<double>(run.totals.planned())));
    };
    if (run.info.state != RunState::Running) {
        return {{format_count(run.totals.sent), QObject::tr("VUs in all")},
                {format_count(all.ok()), QObject::tr("ok")},
                {failed, with_drops(QObject::tr("failed"))},
                {all.ok() > 0 ? format_latency(all.ok_latency.percentile_ms(0.95)) : none,
                 QObject::tr("p95 of ok VUs")}};
    }
    const auto seconds = static_cast<std::size_t>(run.info.observed_s);
    const Second last = seconds > 0 && seconds <= run.series.size() ? run.series[seconds - 1] : Second();
    const auto& latency = last.completed_here.latency_ms;
    return {is_closed(run.plan)
                ? Figure{format_count(std::llround(run.profile.level_at(run.info.duration_s))),
                         QObject::tr("users now")}
                : Figure{seconds > 0 ? format_count(last.sent) : none, QObject::tr("VU/s now")},
            {seconds > 0 ? format_count(last.completed_here.ok) : none, QObject::tr("ok per second")},
            {failed, with_drops(QObject::tr("failed so far"))},
            {latency ? format_latency(latency->p95) : none, QObject::tr("p95 now")}};
}

QString describe(const RangeSum& range) {
    const Outcomes& outcomes = range.sum.planned_here;
    QStringList parts{QObject::tr("%1 to %2").arg(format_duration(range.from_s), format_duration(range.to_s)),
                      QObject::tr("%1 sent").arg(format_count(range.sum.sent))};
    if (const auto rate = error_rate(outcomes.ok(), outcomes.failures)) {
        parts << QObject::tr("%1 of them failed").arg(format_percent(*rate));
    }
    if (const auto ms = figures_of(outcomes.ok_latency)) {
        parts << QObject::tr("p50 %1, p95 %2, p99 %3")
                     .arg(format_latency(ms->p50), format_latency(ms->p95), format_latency(ms->p99));
    }
    return (parts << QObject::tr("%1 ok per second").arg(format_number(range.ok_per_s()))).join("  ·  ");
}

QString describe_time_left(const Run& run) {
    const double left_s = run.profile.duration_s() - run.info.observed_s;
    return left_s > 0 && run.info.duration_s >= run.info.observed_s
               ? QObject::tr("%1 left").arg(format_duration(std::ceil(left_s)))
               : QObject::tr("Waiting for the last responses");
}

} // namespace kneepoint
