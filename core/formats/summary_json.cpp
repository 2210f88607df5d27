#include "core/formats/summary_json.h"

#include "core/base/json.h"

#include <QJsonArray>

namespace kneepoint {
namespace {

QJsonObject latency_json(const Histogram& histogram) {
    const auto figures = figures_of(histogram);
    const auto figure = [&](double LatencyFigures::*member) {
        return figures ? QJsonValue(std::round((*figures).*member * 1e6) / 1e6) : QJsonValue();
    };
    return {{"min", figure(&LatencyFigures::min)},   {"mean", figure(&LatencyFigures::mean)},
            {"p50", figure(&LatencyFigures::p50)},   {"p90", figure(&LatencyFigures::p90)},
            {"p95", figure(&LatencyFigures::p95)},   {"p99", figure(&LatencyFigures::p99)},
            {"p999", figure(&LatencyFigures::p999)}, {"max", figure(&LatencyFigures::max)}};
}

QJsonObject outcomes_json(const Outcomes& outcomes) {
    QJsonObject errors;
    for (const auto& [cause, count] : outcomes.failures.entries()) {
        errors[key_of(cause)] = json_count(count);
    }
    Histogram all = outcomes.ok_latency;
    all += outcomes.failed_latency;
    return {{"sent", json_count(outcomes.ok() + outcomes.failed())},
            {"ok", json_count(outcomes.ok())},
            {"failed", json_count(outcomes.failed())},
            {"error_rate", json_or_null(error_rate(outcomes.ok(), outcomes.failures))},
            {"errors", errors},
            {"latency_ms", latency_json(outcomes.ok_latency)},
            {"latency_all_ms", latency_json(all)}};
}

QJsonValue generator_limit_json(const std::optional<GeneratorLimit>& limit) {
    if (!limit) {
        return {};
    }
    return QJsonObject{{"cause", key_of(limit->cause)},
                       {"from_s", limit->from_s},
                       {"seconds", limit->seconds},
                       {"advice", explain(*limit)}};
}

} // namespace

QJsonObject breaking_point_json(const Verdict& verdict) {
    const auto& point = verdict.breaking_point;
    return {{"verdict", key_of(verdict.kind)},
            {"reached", point.has_value()},
            {"rate", point ? point->rate : QJsonValue()},
            {"low", point ? point->low : QJsonValue()},
            {"high", point ? point->high : QJsonValue()},
            {"approximate", point ? point->approximate : QJsonValue()},
            {"time_s", json_or_null(verdict.time_s)},
            {"trouble_rate", json_or_null(verdict.trouble_rate)},
            {"at_least", json_or_null(verdict.at_least)},
            {"headroom", json_or_null(verdict.headroom)}};
}

QJsonObject summary_json(const Report& report) {
    const Run& run = report.run;
    QJsonObject summary = outcomes_json(run.totals.completed_here);

    QJsonArray steps;
    std::int64_t requests = 0;
    for (std::size_t i = 0; i < run.plan.requests.size(); ++i) {
        const Outcomes& outcomes = step_outcomes(run, i);
        QJsonObject step = outcomes_json(outcomes);
        step["name"] = label_of(run.plan.requests[i]);
        steps << step;
        requests += outcomes.ok() + outcomes.failed();
    }
    const auto per_second = [&](std::int64_t count) {
        return run.info.duration_s > 0 ? QJsonValue(static_cast<double>(count) / run.info.duration_s)
                                       : QJsonValue();
    };

    summary["name"] = run.info.name;
    summary["started"] = run.info.started.toUTC().toString(Qt::ISODateWithMs);
    summary["state"] = key_of(run.info.state);
    summary["duration_s"] = run.info.duration_s;
    summary["planned"] = json_count(run.totals.planned());
    summary["sent"] = json_count(run.totals.sent);
    summary["dropped"] = json_count(run.totals.dropped.total());
    summary["resent"] = json_count(run.totals.resent);
    summary["vus_per_s"] = per_second(run.totals.sent);
    summary["requests_per_s"] = per_second(requests);
    summary["latency_from_send_ms"] = latency_json(run.totals.latency_from_send);
    summary["lateness_ms"] = latency_json(run.totals.lateness);
    summary["steps"] = steps;
    summary["generator_limited"] = report.verdict.generator_limit.has_value();
    summary["generator_limit"] = generator_limit_json(report.verdict.generator_limit);
    summary["breaking_point"] = breaking_point_json(report.verdict);
    summary["sentence"] = report.wording.headline + ". " + report.wording.detail;
    summary["best_model"] = report.best_model != nullptr ? report.best_model->name : QJsonValue();
    summary["thresholds"] = QJsonArray();
    return summary;
}

} // namespace kneepoint
