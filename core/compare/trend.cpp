#include "core/compare/trend.h"

#include "core/base/format.h"
#include "core/plan/plan_load.h"
#include "core/plan/profile_json.h"
#include "core/plan/reach.h"
#include "core/plan/tree.h"

#include <QCryptographicHash>

namespace kneepoint {

TrendPoint trend_point_of(const Report& report) {
    const Run& run = report.run;
    QStringList subject = reach_of(run.plan).hosts;
    for (const Node* step : load_requests(run.plan)) {
        subject << step->request().method + ' ' + step->request().url;
    }
    QString load = QString::number(run.info.state == RunState::Finished ? 0 : run.info.duration_s);
    for (std::size_t i = 0; i < run.plan.scenarios.size(); ++i) {
        load += to_json(write_load(load_of(run.plan, i)));
    }
    const Outcomes& outcomes = run.totals.completed_here;
    return {.name = run.info.name.simplified(),
            .started = run.info.started,
            .subject = subject.join('\n'),
            .load = QCryptographicHash::hash(load.toUtf8(), QCryptographicHash::Sha256),
            .load_in_words = describe_load(run.plan, run.profile.cut_at(run.info.duration_s)),
            .capacity = report.verdict.breaking_point,
            .p95_ms =
                outcomes.ok() > 0 ? std::optional(outcomes.ok_latency.percentile_ms(0.95)) : std::nullopt,
            .error_rate = error_rate(outcomes.ok(), outcomes.failures),
            .comment = run.info.comment.simplified()};
}

Wording word_trend(const std::vector<TrendPoint>& points) {
    std::vector<double> capacities;
    for (const TrendPoint& point : points) {
        if (point.capacity) {
            capacities.push_back(point.capacity->value);
        }
    }
    const QString caution = QObject::tr("A trend proves no change: for that, compare two groups of runs.");
    if (capacities.size() < 2) {
        return {QObject::tr("Runs of this plan: %1").arg(points.size()),
                QObject::tr("A trend of the breaking point needs two runs that reach it.")};
    }
    return {QObject::tr("The breaking point went from %1 to %2 VU/s")
                .arg(format_number(capacities.front()), format_number(capacities.back())),
            QObject::tr("%1 of %2 runs reached it.").arg(capacities.size()).arg(points.size()) + ' ' +
                caution};
}

TextTable trend_table(const std::vector<TrendPoint>& points) {
    TextTable table{{QObject::tr("Run"), QObject::tr("Started"), QObject::tr("Name and note"),
                     QObject::tr("Load"), QObject::tr("Breaks at, VU/s"), "p95", QObject::tr("Failed")},
                    {},
                    4};
    for (const TrendPoint& point : points) {
        table.rows << QStringList{
            QString::number(table.rows.size() + 1),
            point.started.toLocalTime().toString("yyyy-MM-dd HH:mm"),
            (point.comment.isEmpty() ? point.name : point.name + ": " + point.comment).left(200),
            point.load_in_words.section(" · ", 0, 1),
            point.capacity ? format_number(point.capacity->value) : "–",
            point.p95_ms ? format_latency(*point.p95_ms) : "–",
            point.error_rate ? format_percent(*point.error_rate) : "–"};
    }
    return table;
}

} // namespace kneepoint
