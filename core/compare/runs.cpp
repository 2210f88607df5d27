#include "core/compare/runs.h"

#include "core/base/files.h"
#include "core/base/format.h"
#include "core/plan/tree.h"
#include "core/report/stream_report.h"
#include "core/store/run_file.h"

#include <QObject>

namespace kneepoint {
namespace {

void add_stream_metrics(std::vector<Metric>& all) {
    for (const StepFigure figure : step_figures) {
        for (const auto& [key, member] :
             {std::pair("p50", &LatencyFigures::p50), {"p95", &LatencyFigures::p95}}) {
            all.push_back({key_of(figure, key), "ms", [figure, member = member](const Report& report) {
                               const auto figures =
                                   figures_of(whole_traffic(report.run).of(figure).ok_latency);
                               return figures ? std::optional((*figures).*member) : std::nullopt;
                           }});
        }
    }
    all.push_back({"tokens_per_s", "tokens/s",
                   [](const Report& report) { return tokens_per_s(whole_traffic(report.run), report.run); }});
}

std::vector<Metric> make_metrics() {
    std::vector<Metric> all;
    all.reserve(latency_figure_keys.size());
    for (const auto& [key, member] : latency_figure_keys) {
        all.push_back({QString(key) + "_ms", "ms", [member = member](const Report& report) {
                           const auto figures = figures_of(report.run.totals.completed_here.ok_latency);
                           return figures ? std::optional((*figures).*member) : std::nullopt;
                       }});
    }
    all.push_back({"throughput", "VU/s", [](const Report& report) {
                       const Run& run = report.run;
                       return run.info.duration_s > 0
                                  ? std::optional(static_cast<double>(run.totals.completed_here.ok()) /
                                                  run.info.duration_s)
                                  : std::nullopt;
                   }});
    all.push_back({"capacity", "VU/s", [](const Report& report) {
                       const auto& point = report.verdict.breaking_point;
                       return point ? std::optional(point->value) : std::nullopt;
                   }});
    all.push_back({"error_rate", "%", [](const Report& report) {
                       const auto rate = error_rate(report.run.totals.completed_here.ok(),
                                                    report.run.totals.completed_here.failures);
                       return rate ? std::optional(100 * *rate) : std::nullopt;
                   }});
    add_stream_metrics(all);
    return all;
}

/// `first_plan` is that of the first run of all groups.
Result<Dataset> read_group(const RunGroup& group, const Metric& metric, std::optional<Plan>& first_plan) {
    std::vector<double> values;
    QStringList warnings;
    Outcomes outcomes;
    for (const QString& path : group.paths) {
        const auto report = load_run(path).map(analyse);
        if (!report) {
            return failure_of(report);
        }
        const Run& run = (*report)->run;
        const auto value = metric.of(**report);
        if (!value) {
            return bad_input(QObject::tr("%1 has no %2: \"%3\". Leave it out, or choose another metric.")
                                 .arg(path, metric.key, (*report)->wording.headline));
        }
        values.push_back(*value);
        outcomes += run.totals.completed_here;
        first_plan = first_plan.value_or(run.plan);
        if (metric.key != "capacity" &&
            (!same_load(*first_plan, run.plan) || run.info.state != RunState::Finished)) {
            warnings << QObject::tr(
                "The runs did not all apply the same load, which may explain a difference.");
        }
        if ((*report)->verdict.generator_limit) {
            warnings << QObject::tr("In some runs of %1 the generator was a limit.").arg(group.name);
        }
    }
    Dataset dataset = dataset_of(group.name, values, metric.unit);
    dataset.place = QObject::tr("The runs of %1").arg(group.name);
    dataset.warnings = warnings;
    // Latency is of the ok VUs alone, so failures can flatter it.
    dataset.failed_share = metric.unit == "ms" ? error_rate(outcomes.ok(), outcomes.failures).value_or(0) : 0;
    return dataset;
}

double half_width(const Estimate& estimate) {
    return (estimate.high - estimate.low) / 2;
}

} // namespace

const std::vector<Metric>& run_metrics() {
    static const std::vector<Metric> all = make_metrics();
    return all;
}

Result<Comparison> compare_run_groups(const std::vector<RunGroup>& groups, const Metric& metric,
                                      const CompareOptions& options) {
    std::vector<Dataset> datasets;
    std::optional<Plan> first_plan;
    QStringList seen;
    for (const RunGroup& group : groups) {
        if (group.paths.size() < 3) {
            return bad_input(
                QObject::tr("One run is one observation, so %1 needs at least 3 runs, and has %2.")
                    .arg(group.name)
                    .arg(group.paths.size()));
        }
        for (const QString& path : group.paths) {
            if (std::ranges::any_of(seen, [&](const QString& other) { return same_file(path, other); })) {
                return bad_input(QObject::tr("%1 is given twice. A run counts once.").arg(path));
            }
            seen << path;
        }
        auto dataset = read_group(group, metric, first_plan);
        if (!dataset) {
            return failure_of(dataset);
        }
        datasets.push_back(std::move(*dataset));
    }
    return compare(std::move(datasets), options);
}

bool RunPair::is_worse_than(double percent) const {
    return outcome == Outcome::Worse &&
           (!change || -100 * change->high / baseline->verdict.breaking_point->value > percent);
}

std::vector<StepPair> pair_steps(const RunPair& pair) {
    std::vector<StepPair> all;
    for (std::size_t side = 0; const SharedReport& report : {pair.baseline, pair.candidate}) {
        const Plan& plan = report->run.plan;
        for (const Part& part : parts_of(plan)) {
            const Node& node = node_of(plan, part);
            const QString label =
                (plan.scenarios.size() > 1 && !is_scenario(plan, part)
                     ? brief_label_of(plan.scenarios[*scenario_index_of(plan, node.id)]) + ": "
                     : QString()) +
                brief_label_of(node);
            const auto open = std::ranges::find_if(
                all, [&](const StepPair& each) { return each.label == label && !each.parts.at(side); });
            (open != all.end() ? *open : all.emplace_back(StepPair{label})).parts.at(side) = part;
        }
        ++side;
    }
    return all;
}

RunPair compare_two_runs(SharedReport baseline, SharedReport candidate) {
    RunPair pair{std::move(baseline), std::move(candidate)};
    const auto& before = pair.baseline->verdict.breaking_point;
    const auto& after = pair.candidate->verdict.breaking_point;
    const QString repeat =
        QObject::tr("To settle it, run each at least three times, in turn, and compare the two groups.");
    const QString both =
        QObject::tr("A: %1. B: %2.").arg(pair.baseline->wording.headline, pair.candidate->wording.headline);
    if (!before || !after) {
        pair.wording = {
            QObject::tr("Single runs cannot prove a difference here"),
            both + ' ' +
                QObject::tr("Only a breaking point in VU/s has an interval from one run; latency has none.") +
                ' ' + repeat};
        return pair;
    }
    const double difference = after->value - before->value;
    const bool approximate = before->approximate || after->approximate;
    const double reach = std::hypot(half_width(*before), half_width(*after));
    // An approximate interval is no statistical one, so the bounds are added directly and not in quadrature.
    pair.change = approximate
                      ? Estimate{difference, after->low - before->high, after->high - before->low, true}
                      : Estimate{difference, difference - reach, difference + reach};
    const QString change = QObject::tr("%1 VU/s (%2 to %3), or %4%")
                               .arg(format_signed(std::round(10 * difference) / 10),
                                    format_signed(pair.change->low), format_signed(pair.change->high),
                                    format_signed(std::round(1000 * difference / before->value) / 10));
    if (pair.change->low <= 0 && pair.change->high >= 0) {
        pair.wording = {QObject::tr("No change in the breaking point proven: %1").arg(change),
                        both + ' ' + QObject::tr("Single runs cannot prove so small a difference.") + ' ' +
                            repeat};
        return pair;
    }
    pair.outcome = difference > 0 ? Outcome::Better : Outcome::Worse;
    pair.wording = {(difference > 0 ? QObject::tr("B breaks later than A: %1")
                                    : QObject::tr("B breaks sooner than A: %1"))
                        .arg(change),
                    both + ' ' +
                        QObject::tr("That is beyond the noise within each run, but single runs cannot rule "
                                    "out a drift between them.") +
                        ' ' + repeat};
    return pair;
}

} // namespace kneepoint
