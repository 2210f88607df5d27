#include "core/report/run_tables.h"

#include "core/base/format.h"
#include "core/plan/masking.h"
#include "core/report/scalability_wording.h"

#include <QFileInfo>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

QStringList row_of(const QString& name, const Outcomes& outcomes, double duration_s) {
    const QString none = "–";
    const std::int64_t sent = outcomes.ok() + outcomes.failed();
    const auto rate = error_rate(outcomes.ok(), outcomes.failures);
    const auto figures = figures_of(outcomes.ok_latency);
    QStringList row{name, format_count(sent),
                    duration_s > 0 ? format_number(static_cast<double>(sent) / duration_s) : none,
                    rate ? format_percent(*rate) : none};
    for (const auto member : {&LatencyFigures::p50, &LatencyFigures::p90, &LatencyFigures::p95,
                              &LatencyFigures::p99, &LatencyFigures::max}) {
        row << (figures ? format_latency((*figures).*member) : none);
    }
    return row;
}

QString short_label(const Plan& plan, Part part) {
    constexpr int longest = 70;
    const QString label = label_of(plan, part).simplified();
    return label.size() > longest ? label.left(longest - 1) + "…" : label;
}

} // namespace

QStringList step_labels(const Plan& plan) {
    QStringList labels;
    // Each row stands under those of the scenario and the transactions that hold it.
    std::vector<std::vector<const Node*>> holders;
    for (const Part& part : parts_of(plan)) {
        const Node& node = node_of(plan, part);
        std::erase_if(holders, [&](const auto& held) { return std::ranges::count(held, &node) == 0; });
        // A scenario of one request has one row for both.
        const QString scenario = is_scenario(plan, part) || plan.scenarios.size() < 2 || !holders.empty()
                                     ? QString()
                                     : short_label(plan, {true, *scenario_index_of(plan, node.id)});
        const QString label = short_label(plan, part);
        labels << QString(4 * std::ssize(holders), ' ') +
                      (scenario.isEmpty() || scenario == label ? QString() : scenario + ": ") + label;
        if (part.is_block) {
            holders.emplace_back();
            visit_nodes(node, [&](const Node& each) { holders.back().push_back(&each); });
        }
    }
    return labels;
}

TextTable steps_table(const Run& run) {
    TextTable table{{QObject::tr("Step"), QObject::tr("Count"), QObject::tr("Per second"),
                     QObject::tr("Failed"), "p50", "p90", "p95", "p99", QObject::tr("Max")}};
    const QStringList labels = step_labels(run.plan);
    for (const Part& part : parts_of(run.plan)) {
        table.rows << row_of(labels[table.rows.size()], outcomes_of(run, part), run.info.length_s());
    }
    if (counts_steps(run.plan)) {
        table.rows << row_of(QObject::tr("Whole VUs"), run.totals.completed_here, run.info.length_s());
    }
    return table;
}

std::vector<FailureCount> failure_counts(const Run& run) {
    std::vector<FailureCount> all;
    const auto add = [&](std::optional<std::size_t> step, Cause cause, std::int64_t count,
                         const Outcomes& outcomes) {
        all.push_back({step, cause, count,
                       static_cast<double>(count) / static_cast<double>(outcomes.ok() + outcomes.failed())});
    };
    CauseCounts in_requests;
    for (std::size_t i = 0, steps = step_count(run.plan); i < steps; ++i) {
        const Outcomes& outcomes = outcomes_of(run, {false, i});
        in_requests += outcomes.failures;
        for (const auto& [cause, count] : outcomes.failures.entries()) {
            add(i, cause, count, outcomes);
        }
    }
    for (const Cause cause : {Cause::Check, Cause::Script, Cause::EndlessScript}) {
        const Outcomes& vus = run.totals.completed_here;
        if (const std::int64_t count = vus.failures.of(cause) - in_requests.of(cause); count > 0) {
            add(std::nullopt, cause, count, vus);
        }
    }
    std::ranges::stable_sort(all, std::greater(), &FailureCount::count);
    return all;
}

QStringList without_shared_origin(QStringList labels, const Plan& plan) {
    const std::vector<const Node*> steps = load_requests(plan);
    const QString origin = origin_of(steps.front()->request());
    if (std::ranges::all_of(steps, [&](const Node* step) {
            return step->speaks(Protocol::Message) || origin_of(step->request()) == origin;
        })) {
        labels.replaceInStrings(origin + '/', "/");
    }
    return labels;
}

TextTable errors_table(const Run& run) {
    TextTable table{
        {QObject::tr("Step"), QObject::tr("Cause"), QObject::tr("Count"), QObject::tr("Of the step")}, {}, 2};
    for (const auto& [step, cause, count, share] : failure_counts(run)) {
        table.rows << QStringList{step ? short_label(run.plan, {false, *step})
                                       : QObject::tr("Between requests"),
                                  label_of(cause), format_count(count), format_percent(share)};
    }
    return table;
}

TextTable thresholds_table(const std::vector<ThresholdResult>& results) {
    TextTable table{{QObject::tr("Threshold"), QObject::tr("Result"), QObject::tr("Limit"),
                     QObject::tr("Measured"), QObject::tr("Over")},
                    {},
                    2};
    for (const ThresholdResult& each : results) {
        const Threshold& threshold = each.threshold;
        table.rows << QStringList{label_of(threshold),
                                  (!each.passed   ? "? "
                                   : *each.passed ? "✓ "
                                                  : "✗ ") +
                                      outcome_of(each) + (each.doubt ? ": " + describe_doubt(each) : ""),
                                  (threshold.is_on_capacity() ? "≥ " : "≤ ") +
                                      format_figure(threshold, threshold.limit),
                                  each.value ? format_figure(threshold, *each.value) : "–",
                                  !threshold.is_on_latency() ? QString()
                                  : each.of_ok_only          ? QObject::tr("ok only")
                                                             : QObject::tr("ok and failed")};
    }
    return table;
}

TextTable models_table(const Report& report) {
    TextTable table{
        {QObject::tr("Model"), QObject::tr("What it says of this server"), QObject::tr("Throughput error")},
        {},
        2};
    for (const Simulation& each : report.simulations) {
        if (!each.ruled_out) {
            table.rows << QStringList{
                each.model == report.best_model() ? QObject::tr("%1 (best)").arg(label_of(*each.model))
                                                  : label_of(*each.model),
                describe(each), each.score ? format_percent(each.score->throughput_error) : "–"};
        }
    }
    if (const auto& found = report.verdict.scalability; found && found->usl) {
        table.rows << QStringList{"USL", describe_usl(*found), "–"};
    }
    return table;
}

QString heading_of(const Example& example, const Plan& plan) {
    return QObject::tr("%1 · %2 · in a VU begun at %3")
               .arg(short_label(plan, {false, example.step}), label_of(example.cause),
                    format_duration(std::round(example.time_s * 10) / 10)) +
           (example.reason.isEmpty() ? "" : " · " + example.reason.simplified());
}

} // namespace kneepoint
