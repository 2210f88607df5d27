#include "core/report/summary_json.h"

#include "core/base/json.h"
#include "core/plan/masking.h"
#include "core/report/agents_output.h"
#include "core/report/diagnosis_json.h"
#include "core/report/generator_wording.h"
#include "core/report/prediction_output.h"
#include "core/report/stream_report.h"

namespace kneepoint {
namespace {

QJsonObject latency_json(const Histogram& histogram) {
    const auto figures = figures_of(histogram);
    QJsonObject object;
    for (const auto& [key, member] : latency_figure_keys) {
        object[key] = figures ? QJsonValue(std::round((*figures).*member * 1e6) / 1e6) : QJsonValue();
    }
    return object;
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

QJsonObject event_json(const EventEffect& effect) {
    return {{"name", label_of(effect.event)},
            {"time_s", effect.event.time_s},
            {"command_fault", effect.fault.isEmpty() ? QJsonValue() : effect.fault},
            {"dip", json_or_null(effect.dip)},
            {"recovered", effect.dip ? effect.recovery_s.has_value() : QJsonValue()},
            {"recovery_s", json_or_null(effect.recovery_s)},
            {"sentence", describe(effect)}};
}

QJsonValue failure_mode_json(const Symptoms& symptoms) {
    if (symptoms.collapses) {
        return "collapses";
    }
    if (symptoms.failure) {
        const bool times_out = symptoms.failure == Cause::Timeout || is_proxy_timeout(*symptoms.failure);
        return times_out ? "times_out" : symptoms.is_rate_limit ? "rate_limit" : "rejects";
    }
    return symptoms.queues ? "queues" : QJsonValue();
}

template <typename Items, typename Convert>
QJsonArray array_of(const Items& items, Convert convert) {
    QJsonArray array;
    std::ranges::transform(items, std::back_inserter(array), convert);
    return array;
}

QJsonObject generator_json(const Run& run) {
    const GeneratorUse use = generator_use(run);
    QJsonObject object{{"cpu", array_of(use.cpu, std::identity())},
                       {"peak_cpu", use.peak_cpu},
                       {"peak_connections", json_count(use.peak_connections)},
                       {"new_connections", json_count(use.new_connections)},
                       {"peak_descriptors", json_count(use.peak_descriptors)}};
    for (const auto& [key, member] : resource_keys) {
        object[key] = json_count(run.info.resources.*member);
    }
    return object;
}

QJsonObject phases_json(const Interval& totals) {
    const Phases mean = totals.phases.divided_by(totals.completed_here.ok());
    QJsonObject object;
    for (const auto& [key, member] : phase_keys) {
        object[key] = totals.latency_from_send.empty() ? QJsonValue() : mean.*member;
    }
    return object;
}

QJsonObject usl_json(const Usl& law, bool fits) {
    const auto peak = law.peak_users();
    return {{"alpha", law.alpha},
            {"beta", law.beta},
            {"gamma", law.gamma},
            {"fits", fits},
            {"peak_users", json_or_null(peak)},
            {"peak_rate", peak ? law.at(*peak) : QJsonValue()}};
}

QJsonValue scalability_json(const std::optional<Scalability>& found) {
    if (!found) {
        return {};
    }
    const auto& law = found->usl;

    return QJsonObject{
        {"points", array_of(found->points,
                            [](const ScalePoint& point) {
                                return QJsonObject{{"users", point.users}, {"throughput", point.throughput}};
                            })},
        {"usl", law ? usl_json(*law, found->usl_fits) : QJsonValue()}};
}

QJsonValue per_second(std::int64_t count, double length_s) {
    return length_s > 0 ? QJsonValue(static_cast<double>(count) / length_s) : QJsonValue();
}

QJsonObject statuses_json(const CauseCounts& statuses) {
    QJsonObject object;
    for (const auto& [status, count] : statuses.entries()) {
        object[QString::number(static_cast<int>(status))] = json_count(count);
    }
    return object;
}

void add_stream_metrics(const Node& step, const Traffic& traffic, const Run& run, QJsonObject& metrics) {
    for (const StepFigure figure : step_figures) {
        if (const Outcomes& outcomes = traffic.of(figure); outcomes.ok() + outcomes.failed() > 0) {
            metrics[key_of(figure)] = latency_json(outcomes.ok_latency);
        }
    }
    if (traffic.of(StepCount::Events) > 0 || metrics.contains(key_of(StepFigure::FirstEvent)) ||
        metrics.contains(key_of(StepFigure::FirstToken))) {
        metrics["events"] = json_count(traffic.of(StepCount::Events));
    }
    if (metrics.contains(key_of(StepFigure::FirstToken))) {
        metrics["output_tokens"] = json_count(traffic.of(StepCount::OutputTokens));
        metrics["tokens_per_s"] = json_or_null(tokens_per_s(traffic, run));
        metrics["prompt_tokens"] = json_count(traffic.of(StepCount::PromptTokens));
        metrics["cached_tokens"] = json_count(traffic.of(StepCount::CachedTokens));
    }
    if (step.speaks(Protocol::WebSocket)) {
        metrics["messages_in"] = json_count(traffic.of(StepCount::MessagesIn));
        metrics["messages_out"] = json_count(traffic.of(StepCount::MessagesOut));
        metrics["dropped"] = json_count(traffic.of(StepCount::Dropped));
    }
    if (const auto goodput = goodput_of(traffic, run)) {
        metrics["goodput_per_s"] = *goodput;
    }
}

QJsonObject part_json(const Run& run, Part part) {
    const Outcomes& outcomes = outcomes_of(run, part);
    const Plan& plan = run.plan;
    QJsonObject object = outcomes_json(outcomes);
    object["name"] = label_of(plan, part);
    object[is_scenario(plan, part) ? "vus_per_s"
           : part.is_block         ? "per_s"
                                   : "requests_per_s"] =
        per_second(outcomes.ok() + outcomes.failed(),
                   is_scenario(plan, part) ? run.info.duration_s : run.info.length_s());
    if (!is_scenario(plan, part)) {
        const Node& node = node_of(plan, part);
        object["scenario"] =
            plan.names_scenarios() ? plan.scenarios[*scenario_index_of(plan, node.id)].name : QJsonValue();
        Traffic traffic;
        for (const Node* request : node.is_request() ? std::vector{&node} : requests_in(node)) {
            traffic += traffic_of(run, part_of(plan, *request).index);
        }
        QJsonObject metrics;
        for (const auto& [name, spans] : traffic.server_timing.entries()) {
            metrics["server_timing_" + name + "_ms"] = latency_json(spans);
        }
        add_stream_metrics(node, traffic, run, metrics);
        object["metrics"] = metrics;
        const KnownTraffic& known = run.info.known;
        object["statuses"] = known.statuses ? statuses_json(traffic.statuses) : QJsonValue();
        object["bytes_in"] = known.bytes_in ? json_count(traffic.bytes.in) : QJsonValue();
        object["bytes_out"] = known.bytes_out ? json_count(traffic.bytes.out) : QJsonValue();
    }
    return object;
}

} // namespace

QJsonArray thresholds_json(const std::vector<ThresholdResult>& results) {
    return array_of(results, [](const ThresholdResult& result) {
        const Threshold& threshold = result.threshold;
        return QJsonObject{{"name", threshold.name},
                           {"limit", threshold.limit},
                           {"of", threshold.figure ? key_of(*threshold.figure) : QJsonValue()},
                           {"value", json_or_null(result.value)},
                           {"passed", json_or_null(result.passed)},
                           {"step", threshold.step.isEmpty() ? QJsonValue() : shareable(threshold.step)},
                           {"from_s", json_or_null(threshold.from_s)},
                           {"to_s", json_or_null(threshold.to_s)},
                           {"abort", threshold.abort},
                           {"sentence", describe(result)}};
    });
}

QJsonObject range_json(const RangeSum& range) {
    QJsonObject object = outcomes_json(range.sum.planned_here);
    object["from_s"] = range.from_s;
    object["to_s"] = range.to_s;
    object["planned"] = json_count(range.sum.planned());
    object["sent"] = json_count(range.sum.sent);
    object["dropped"] = json_count(range.sum.dropped.total());
    object["ok_per_s"] = range.ok_per_s();
    return object;
}

QJsonObject breaking_point_json(const Verdict& verdict) {
    const auto& point = verdict.breaking_point;
    const auto& size = verdict.breaking_size;
    return {
        {"verdict", key_of(verdict.kind)},
        {"reached", point || size || verdict.breaks_at_sockets},
        {"connections", verdict.socket_limit ? json_count(verdict.socket_limit->open) : QJsonValue()},
        {"provisional", verdict.provisional},
        {"step", point && verdict.steps.size() == 1 ? verdict.steps.front() : QJsonValue()},
        {"steps", QJsonArray::fromStringList(point ? verdict.steps : QStringList())},
        {"earlier", verdict.earlier
                        ? QJsonObject{{"rate", verdict.earlier->rate}, {"until_s", verdict.earlier->until_s}}
                        : QJsonValue()},
        {"cold_until_s", json_or_null(verdict.cold_until_s)},
        {"stalls",
         array_of(
             verdict.stalls,
             [](const Stall& each) {
                 return QJsonObject{{"time_s", static_cast<double>(each.begin)}, {"seconds", each.lost_s}};
             })},
        {"stall_period_s", json_or_null(verdict.stall_period_s)},
        {"rate", point ? point->value : QJsonValue()},
        {"low", point ? point->low : QJsonValue()},
        {"high", point ? point->high : QJsonValue()},
        {"users",
         verdict.scalability && verdict.scalability->knee ? verdict.scalability->knee->users : QJsonValue()},
        {"bytes", size ? size->value : QJsonValue()},
        {"bytes_low", size ? size->low : QJsonValue()},
        {"bytes_high", size ? size->high : QJsonValue()},
        {"at_least_bytes", json_or_null(verdict.at_least_bytes)},
        {"approximate", point  ? point->approximate
                        : size ? size->approximate
                               : QJsonValue()},
        {"failure_mode", failure_mode_json(verdict.symptoms)},
        {"recovered", verdict.recovery ? verdict.recovery->complete : QJsonValue()},
        {"recovery_s",
         verdict.recovery && verdict.recovery->complete ? verdict.recovery->seconds : QJsonValue()},
        {"time_s", json_or_null(verdict.time_s)},
        {"down_from_s", json_or_null(verdict.down_from_s)},
        {"trouble_rate", json_or_null(verdict.trouble_rate)},
        {"at_least", json_or_null(verdict.at_least)},
        {"headroom", json_or_null(verdict.headroom)}};
}

QJsonObject summary_json(const Report& report) {
    const Run& run = report.run;
    QJsonObject summary = outcomes_json(run.totals.completed_here);

    QJsonArray steps;
    std::int64_t requests = 0;
    for (std::size_t i = 0; i < step_count(run.plan); ++i) {
        steps << part_json(run, {false, i});
        requests += outcomes_of(run, {false, i}).ok() + outcomes_of(run, {false, i}).failed();
    }
    QJsonArray scenarios;
    for (std::size_t i = 0; i < run.plan.scenarios.size() && run.plan.names_scenarios(); ++i) {
        scenarios << part_json(run, {true, i});
    }
    QJsonArray groups;
    QJsonArray polls;
    for (const Part& part : parts_of(run.plan)) {
        if (part.is_block && !is_scenario(run.plan, part)) {
            (node_of(run.plan, part).as<Group>() != nullptr ? groups : polls) << part_json(run, part);
        }
    }
    summary["groups"] = groups;
    summary["polls"] = polls;
    summary["name"] = run.info.name;
    summary["started"] = run.info.started.toUTC().toString(Qt::ISODateWithMs);
    summary["state"] = key_of(run.info.state);
    summary["duration_s"] = run.info.duration_s;
    summary["planned"] = json_count(run.totals.planned());
    summary["sent"] = json_count(run.totals.sent);
    summary["dropped"] = json_count(run.totals.dropped.total());
    summary["resent"] = json_count(run.totals.resent);
    summary["retried"] = json_count(run.totals.retried);
    summary["vus_per_s"] = per_second(run.totals.sent, run.info.duration_s);
    summary["requests_per_s"] = per_second(requests, run.info.length_s());
    summary["latency_from_send_ms"] = latency_json(run.totals.latency_from_send);
    summary["lateness_ms"] = latency_json(run.totals.lateness);
    summary["phases_ms"] = phases_json(run.totals);
    summary["connect_ms"] = latency_json(run.totals.connect_time);
    summary["tls_ms"] = latency_json(run.totals.tls_time);
    summary["generator"] = run.info.imported ? QJsonValue() : generator_json(run);
    summary["unit"] = unit_keys().at(static_cast<int>(unit_of(run.plan)));
    summary["steered"] = run.info.steered;
    summary["scalability"] = scalability_json(report.verdict.scalability);
    summary["steps"] = steps;
    summary["generator_limited"] = report.verdict.generator_limit.has_value();
    summary["generator_limit"] = generator_limit_json(report.verdict.generator_limit);
    summary["breaking_point"] = breaking_point_json(report.verdict);
    summary["sentence"] = report.wording.whole();
    add_diagnosis(report, summary);
    summary["best_model"] = report.best_model() != nullptr ? report.best_model()->name : QJsonValue();
    summary["models"] = array_of(report.simulations, simulation_json);
    summary["prediction"] = run.forecast ? QJsonObject{{"source", run.forecast->source},
                                                       {"models", array_of(report.forecast, simulation_json)}}
                                         : QJsonValue();
    summary["events"] = array_of(report.events, event_json);
    summary["thresholds"] = thresholds_json(report.thresholds);
    const auto& within = report.within_thresholds;
    summary["within_thresholds"] = within ? QJsonObject{{"rate", json_or_null(within->rate)},
                                                        {"fails_at", json_or_null(within->fails_at)},
                                                        {"sentence", describe(*within, report.run.plan)}}
                                          : QJsonValue();
    summary["scenarios"] = scenarios;
    summary["agents"] = agents_json(run);
    summary["comment"] = run.info.comment;
    summary["notes"] = QJsonArray::fromStringList(notes_of(run) + stream_warnings(whole_traffic(run)));
    summary["examples"] = array_of(run.info.examples, [&](const Example& each) {
        return QJsonObject{{"step", label_of(run.plan, {false, each.step})},
                           {"cause", key_of(each.cause)},
                           {"time_s", each.time_s},
                           {"reason", each.reason},
                           {"answer", each.response}};
    });
    return summary;
}

} // namespace kneepoint
