#include "core/report/csv_report.h"

#include "core/base/format.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

using Cell = std::optional<double>;

QByteArray next_cell(const Cell& cell) {
    return ',' + (cell ? plain_number(*cell, 9).toLatin1() : QByteArray());
}

/// The fields are in the order of the columns. The models' columns come before `body_bytes`.
struct Row {
    Cell planned, sent, ok, failed, dropped, error_rate, in_flight;
    Cell p50, p90, p99, max;
    Cell body_bytes, users;
    std::array<Cell, phase_keys.size()> phases;
    Cell lateness_p99, cpu, connections, new_connections, p95;
};

/// A name, and a cell for each second.
using Column = std::pair<QString, std::vector<Cell>>;

double to_microsecond(double ms) {
    return std::round(ms * 1000) / 1000;
}

/// Only those of which the run has any.
std::vector<Column> stream_columns(const Run& run) {
    std::vector<Column> columns;
    const auto add = [&](const QString& name, const std::function<Cell(const Second&)>& cell_of) {
        std::vector<Cell> cells;
        std::ranges::transform(run.series, std::back_inserter(cells), cell_of);
        if (std::ranges::any_of(cells, [](const Cell& each) { return each > 0; })) {
            columns.emplace_back(name, std::move(cells));
        }
    };
    for (const StepFigure figure : step_figures) {
        for (const bool is_median : {true, false}) {
            add(key_of(figure, is_median ? "p50" : "p95"), [&](const Second& second) {
                const auto index = static_cast<std::size_t>(figure);
                const auto times = index < second.figures_ms.size() ? second.figures_ms[index] : std::nullopt;
                return times ? Cell(to_microsecond(is_median ? times->first : times->second)) : Cell();
            });
        }
    }
    for (const auto& [name, which] : {std::pair("events", StepCount::Events),
                                      {"output_tokens", StepCount::OutputTokens},
                                      {"messages_in", StepCount::MessagesIn},
                                      {"messages_out", StepCount::MessagesOut}}) {
        add(name, [counted = which](const Second& second) { return second.count_of(counted); });
    }
    if (const std::vector<std::int64_t> open = open_sockets(run); !open.empty()) {
        columns.emplace_back("open_websockets", std::vector<Cell>(open.begin(), open.end()));
    }
    return columns;
}

class Table {
public:
    explicit Table(const std::vector<Simulation>& simulations, const Diagnosis& diagnosis = {},
                   std::vector<Column> more = {})
        : simulations_(simulations), grid_(diagnosis.grid), more_(std::move(more)) {
        for (const Model* model : models()) {
            text_ += QByteArray(",model_") + model->name;
        }
        text_ += ",body_bytes,users";
        for (const auto& [key, member] : phase_keys) {
            text_ += QByteArray(",") + key + "_ms";
        }
        text_ += ",lateness_p99_ms,cpu,connections,new_connections,latency_p95_ms";
        for (const ResourceFinding& resource : diagnosis.resources) {
            add_column("utilisation", resource.use, resource.use.utilisation());
            add_column("waiting", resource.use, resource.use.waiting);
        }
        for (const Column& column : more_) {
            text_ += ',' + column.first.toLatin1();
        }
        text_ += '\n';
    }

    void add(const Row& row) {
        text_ += QByteArray::number(static_cast<qulonglong>(second_));
        for (const Cell& cell : {row.planned, row.sent, row.ok, row.failed, row.dropped, row.error_rate,
                                 row.in_flight, row.p50, row.p90, row.p99, row.max}) {
            add(cell);
        }
        for (const Model* model : models()) {
            const Simulation* found = find_simulation(simulations_, model);
            add(found != nullptr && second_ < found->seconds.size() ? Cell(found->seconds[second_].ok)
                                                                    : Cell());
        }
        add(row.body_bytes);
        add(row.users);
        for (const Cell& cell : row.phases) {
            add(cell);
        }
        for (const Cell& cell : {row.lateness_p99, row.cpu, row.connections, row.new_connections, row.p95}) {
            add(cell);
        }
        for (const MetricTrace& trace : traces_) {
            const std::vector<double> value = values_in(trace, {grid_.cell_at(second_)});
            add(value.empty() ? Cell() : std::round(value.front() * 1e4) / 1e4);
        }
        for (const Column& column : more_) {
            add(column.second[second_]);
        }
        text_ += '\n';
        ++second_;
    }

    const QByteArray& text() const { return text_; }

private:
    void add(const Cell& cell) { text_ += next_cell(cell); }

    /// The column's name has only letters, digits and underscores, so it needs no quotes.
    void add_column(const char* figure, const ResourceUse& use, MetricTrace trace) {
        static const QRegularExpression others("[^a-z0-9]+");
        const QString name =
            QString("%1 %2 %3")
                .arg(figure, use.source, QString(use.name).remove(QRegularExpression("^the |'s")))
                .toLower()
                .replace(others, " ")
                .trimmed()
                .replace(' ', '_');
        if (!trace.empty()) {
            const int uses = ++uses_of_name_[name];
            text_ += ',' + name.toLatin1() + (uses > 1 ? '_' + QByteArray::number(uses) : QByteArray());
            traces_.push_back(std::move(trace));
        }
    }

    const std::vector<Simulation>& simulations_;
    TimeGrid grid_;
    std::vector<Column> more_;
    std::vector<MetricTrace> traces_;
    QHash<QString, int> uses_of_name_;
    std::size_t second_ = 0;
    QByteArray text_ = "time_s,planned,sent,ok,failed,dropped,error_rate,in_flight,"
                       "latency_p50_ms,latency_p90_ms,latency_p99_ms,latency_max_ms";
};

} // namespace

QByteArray csv_text(const QString& text) {
    static const QRegularExpression formula(R"(^(\s*[-=+@]|[\t\r]))");
    return (text.contains(formula) ? "\"'" : "\"") + text.toUtf8().replace('"', "\"\"") + '"';
}

QByteArray report_csv(const Report& report) {
    Table table(report.simulations, report.diagnosis, stream_columns(report.run));
    const Profile* sizes = growing_body(report.run.plan) != nullptr ? &drawn_profile(report.run) : nullptr;
    double time_s = 0;
    std::int64_t in_flight = 0;
    for (const Second& second : report.run.series) {
        const Second::Side& done = second.completed_here;
        in_flight += second.sent - done.ok - done.failures.total();
        Row row{second.planned(),
                second.sent,
                done.ok,
                done.failures.total(),
                second.dropped.total(),
                error_rate(done.ok, done.failures),
                in_flight};
        if (done.latency_ms) {
            for (std::size_t i = 0; i < phase_keys.size(); ++i) {
                row.phases.at(i) = to_microsecond(second.phases_ms.*phase_keys.at(i).second);
            }
            row.p50 = to_microsecond(done.latency_ms->p50);
            row.p90 = to_microsecond(done.latency_ms->p90);
            row.p95 = to_microsecond(done.latency_ms->p95);
            row.p99 = to_microsecond(done.latency_ms->p99);
            row.max = to_microsecond(done.latency_ms->max);
        }
        if (sizes != nullptr && second.planned() > 0) {
            row.body_bytes =
                std::round(sizes->level_at(std::midpoint(time_s, std::min(time_s + 1, sizes->duration_s()))));
        }
        if (const double end_s = std::min(time_s + 1, report.run.info.duration_s);
            is_closed(report.run.plan) && end_s > time_s) {
            row.users = std::round(report.run.profile.level_at(std::midpoint(time_s, end_s)));
        }
        if (const Health& health = second.health; !health.cpu_percent.empty()) {
            row.lateness_p99 = second.sent > 0 ? Cell(to_microsecond(health.lateness_p99_ms)) : Cell();
            row.cpu = std::ranges::max(health.cpu_percent) / 100.0;
            row.connections = health.connections;
            row.new_connections = health.new_connections;
        }
        time_s += 1;
        table.add(row);
    }
    return table.text();
}

QByteArray steps_csv(const Run& run) {
    const Plan& plan = run.plan;
    QByteArray text = "scenario,step,sent,ok,failed,error_rate,requests_per_s";
    for (const auto& [key, member] : latency_figure_keys) {
        text += QByteArray(",latency_") + key + "_ms";
    }
    for (std::size_t i = 0; i < step_count(plan); ++i) {
        const Outcomes& outcomes = outcomes_of(run, {false, i});
        const auto sent = static_cast<double>(outcomes.ok() + outcomes.failed());
        text += '\n' + (plan.names_scenarios() ? csv_text(scenario_of(plan, i).name) : QByteArray()) + ',' +
                csv_text(label_of(plan, {false, i}));
        for (const Cell& cell : {Cell(sent), Cell(outcomes.ok()), Cell(outcomes.failed()),
                                 error_rate(outcomes.ok(), outcomes.failures),
                                 run.info.length_s() > 0 ? Cell(sent / run.info.length_s()) : Cell()}) {
            text += next_cell(cell);
        }
        const auto figures = figures_of(outcomes.ok_latency);
        for (const auto& [key, member] : latency_figure_keys) {
            text += next_cell(figures ? Cell(to_microsecond((*figures).*member)) : Cell());
        }
    }
    return text + '\n';
}

QByteArray prediction_csv(const Profile& profile, const Prediction& prediction) {
    std::vector<Simulation> all = prediction.simulations;
    for (Simulation& each : all) {
        // A second that is known only in part has no value.
        each.seconds.resize(std::min(
            each.seconds.size(),
            prediction.unknown_from_s ? static_cast<std::size_t>(*prediction.unknown_from_s) : SIZE_MAX));
    }
    const Simulation& chosen = all.front();
    Table table(all);
    double in_flight = 0;
    for (std::size_t i = 0; i < chosen.seconds.size(); ++i) {
        const SimulatedSecond& second = chosen.seconds[i];
        in_flight += second.planned - second.ok - second.failed;
        table.add({second.planned, second.planned, second.ok, second.failed, 0, second.error_rate(),
                   in_flight > 1e-6 ? in_flight : 0, chosen.p50_ms(i)});
    }
    const std::vector<double> load = area_by_second(profile);
    for (std::size_t i = chosen.seconds.size(); i < load.size(); ++i) {
        table.add(Row{.planned = load[i]});
    }
    return table.text();
}

} // namespace kneepoint
