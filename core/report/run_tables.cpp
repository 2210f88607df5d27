#include "core/report/run_tables.h"

#include "core/base/format.h"
#include "core/plan/line_syntax.h"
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
    for (const auto member :
         {&LatencyFigures::p50, &LatencyFigures::p90, &LatencyFigures::p99, &LatencyFigures::max}) {
        row << (figures ? format_latency((*figures).*member) : none);
    }
    return row;
}

QString short_label(const Plan& plan, Part part) {
    constexpr int longest = 70;
    const QString label = label_of(plan, part).simplified();
    return label.size() > longest ? label.left(longest - 1) + "…" : label;
}

QString in_words(const Request& request) {
    QStringList lines{label_of(Node{Request{.method = request.method, .url = request.url}}).left(300)};
    const auto add = [&](const QString& words, const QString& text) {
        lines << (text.isEmpty() ? text
                                 : words.arg(shareable(text.left(1000)).replace('\n', "; ").left(300)));
    };
    add(QObject::tr("Takes: %1"), text_of(request.extract));
    add(QObject::tr("Checks: %1"), text_of(request.expect));
    add(QObject::tr("Then waits %1 s"), request.think == Think() ? QString() : text_of(request.think));
    lines.removeAll(QString());
    return lines.join('\n');
}

/// A variable may end up in a header, a query or a body, so only an origin or a small number is shown.
QString in_words(Value::Object variables) {
    static const QRegularExpression harmless(
        R"(^(\d{0,3}|true|false|\$\{[^{}]*\}|https?://[\w.:\[\]-]+/?)$)");
    for (Value::Member& variable : variables) {
        variable.value = variable.value.text().contains(harmless) ? masked(variable.value.text(), {}) : mask;
    }
    return text_of(variables);
}

void add_step_rows(const Node& parent, int depth, int& number, TextTable& table) {
    const QString indent(4 * qsizetype{depth}, ' ');
    for (const Node& step : parent.children) {
        if (step.enabled && step.is_request()) {
            ++number;
            table.rows << QStringList{indent + (step.name.isEmpty() ? QObject::tr("Step %1").arg(number)
                                                                    : label_of(step).simplified()),
                                      in_words(step.request())};
        } else if (step.enabled && (step.as<Branch>() == nullptr || !step.children.empty())) {
            table.rows << QStringList{indent + label_of(step, parent).simplified(),
                                      shareable(step.description).left(300)};
            add_step_rows(step, depth + 1, number, table);
        }
    }
}

} // namespace

TextTable steps_table(const Run& run) {
    const Plan& plan = run.plan;
    TextTable table{{QObject::tr("Step"), QObject::tr("Count"), QObject::tr("Per second"),
                     QObject::tr("Failed"), "p50", "p90", "p99", QObject::tr("Max")}};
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
        table.rows << row_of(QString(4 * std::ssize(holders), ' ') +
                                 (scenario.isEmpty() || scenario == label ? QString() : scenario + ": ") +
                                 label,
                             outcomes_of(run, part), run.info.duration_s);
        if (part.is_block) {
            holders.emplace_back();
            visit_nodes(node, [&](const Node& each) { holders.back().push_back(&each); });
        }
    }
    if (counts_steps(plan)) {
        table.rows << row_of(QObject::tr("Whole VUs"), run.totals.completed_here, run.info.duration_s);
    }
    return table;
}

TextTable errors_table(const Run& run) {
    std::multimap<std::int64_t, QStringList, std::greater<>> rows;
    const auto add = [&](const QString& label, Cause cause, std::int64_t count, const Outcomes& outcomes) {
        rows.emplace(count,
                     QStringList{label, label_of(cause), format_count(count),
                                 format_percent(static_cast<double>(count) /
                                                static_cast<double>(outcomes.ok() + outcomes.failed()))});
    };
    CauseCounts in_requests;
    for (std::size_t i = 0; i < step_count(run.plan); ++i) {
        const Outcomes& outcomes = outcomes_of(run, {false, i});
        in_requests += outcomes.failures;
        for (const auto& [cause, count] : outcomes.failures.entries()) {
            add(short_label(run.plan, {false, i}), cause, count, outcomes);
        }
    }
    for (const Cause cause : {Cause::Check, Cause::Script, Cause::EndlessScript}) {
        const Outcomes& vus = run.totals.completed_here;
        if (const std::int64_t count = vus.failures.of(cause) - in_requests.of(cause); count > 0) {
            add(QObject::tr("Between requests"), cause, count, vus);
        }
    }
    TextTable table{
        {QObject::tr("Step"), QObject::tr("Cause"), QObject::tr("Count"), QObject::tr("Of the step")}, {}, 2};
    for (const auto& [count, row] : rows) {
        table.rows << row;
    }
    return table;
}

TextTable thresholds_table(const std::vector<ThresholdResult>& results) {
    TextTable table{
        {QObject::tr("Threshold"), QObject::tr("Result"), QObject::tr("Limit"), QObject::tr("Measured")},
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
                                  each.value ? format_figure(threshold, *each.value) : "–"};
    }
    return table;
}

TextTable models_table(const Report& report) {
    TextTable table{
        {QObject::tr("Model"), QObject::tr("What it says of this server"), QObject::tr("Ok/s off")}, {}, 2};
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

TextTable plan_table(const Run& run) {
    const Plan& plan = run.plan;
    TextTable table{.text_columns = 2};
    const auto add = [&](const QString& label, const QString& text) {
        if (!text.isEmpty()) {
            table.rows << QStringList{label, text};
        }
    };
    const auto add_steps = [&](const Node& parent) {
        int number = 0;
        add_step_rows(parent, 1, number, table);
    };
    add(QObject::tr("Plan"), shareable(plan.name + '\n' + plan.description).trimmed().left(2000));
    add(QObject::tr("Load"), describe_load(plan, run.profile));
    add(QObject::tr("Warm-up"), plan.warmup_s > 0 ? format_duration(plan.warmup_s) : QString());
    add(QObject::tr("Timeout"), format_duration(plan.timeout_s));
    add(QObject::tr("Protocol"), plan.http == HttpVersion::Http2 ? "HTTP/2" : "HTTP/1.1");
    add(QObject::tr("Variables"), in_words(variables_of(plan)).left(2000));
    add(QObject::tr("Environment"), plan.environment);
    for (const DataSource& data : plan.data) {
        add(QObject::tr("Data"), QFileInfo(data.file).fileName());
    }
    if (const Setup& setup = plan.setup.setup(); !plan.setup.children.empty()) {
        add(QObject::tr("Set-up"),
            (setup.per_data_row ? QObject::tr("For each data row") : QObject::tr("Once")) +
                (setup.refresh_s ? QObject::tr(", and again every %1").arg(format_duration(*setup.refresh_s))
                                 : QString()));
        add_steps(plan.setup);
    }
    const std::vector<double> shares = shares_of(plan);
    for (std::size_t i = 0; const Node& scenario : plan.scenarios) {
        const Load* own = scenario.scenario().own_load();
        add(plan.names_scenarios() ? label_of(scenario).simplified() : QObject::tr("Scenario"),
            own != nullptr ? describe(*own) : QObject::tr("%1 of the load").arg(format_percent(shares[i])));
        add_steps(scenario);
        ++i;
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
