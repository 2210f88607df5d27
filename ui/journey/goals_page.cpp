#include "core/base/quantities.h"
#include "core/plan/limits.h"
#include "ui/journey/plan_pages.h"
#include "ui/journey/tables.h"
#include "ui/kit/number_box.h"
#include "ui/kit/typed_numbers.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

namespace kneepoint {
namespace {

enum GoalCell { GoalFigure, GoalLimit, GoalScope, GoalFrom, GoalTo, GoalEnding, GoalMeasure };

struct GoalKind {
    const char* name;
    QString title;
    QString unit;
};

/// The usual ones come first.
std::vector<GoalKind> goal_kinds() {
    const auto latency = [](const char* name, const QString& figure) {
        return GoalKind{name, QObject::tr("%1 latency is at most").arg(figure), QObject::tr("ms")};
    };
    return {latency("p95_ms", "p95"),
            {"error_rate", QObject::tr("Error rate is at most"), "%"},
            {"min_capacity", QObject::tr("Breaking point is at least"), QObject::tr("VU/s")},
            latency("p50_ms", "p50"),
            latency("p90_ms", "p90"),
            latency("p99_ms", "p99"),
            latency("p999_ms", "p99.9"),
            latency("mean_ms", QObject::tr("Mean")),
            latency("max_ms", QObject::tr("Highest")),
            latency("min_ms", QObject::tr("Lowest"))};
}

/// For an empty step, and for `every_request`.
QStringList wide_scopes() {
    return {QObject::tr("Whole VUs"), QObject::tr("Every request, together")};
}

QStringList scopes_in(const Plan& plan) {
    QStringList scopes = wide_scopes();
    for (const Node& scenario : plan.scenarios) {
        visit_enabled(scenario, [&](const Node& node) {
            if (node.is_request() || is_transaction(node) || (&node == &scenario && plan.names_scenarios())) {
                scopes << written_label_of(node);
            }
        });
    }
    scopes.removeDuplicates();
    return scopes;
}

TableRow row_of_goal(const Threshold& goal) {
    const std::vector<GoalKind> kinds = goal_kinds();
    const auto time = [](std::optional<double> seconds) {
        return seconds ? typed_number(*seconds) : QString();
    };
    return {QString::number(std::ranges::find(kinds, goal.name, &GoalKind::name) - kinds.begin()),
            typed_number(goal.name == "error_rate" ? 100 * goal.limit : goal.limit),
            goal.step.isEmpty()          ? wide_scopes()[0]
            : goal.step == every_request ? wide_scopes()[1]
                                         : goal.step,
            time(goal.from_s),
            time(goal.to_s),
            QString::number(static_cast<int>(goal.abort)),
            QString::number(goal.figure ? static_cast<int>(*goal.figure) + 1 : 0)};
}

Result<Threshold> goal_in(const TableRow& row) {
    const GoalKind kind = goal_kinds().at(row[GoalFigure].toUInt());
    if (row[GoalLimit].trimmed().isEmpty()) {
        return bad_input(QObject::tr("Give the limit, in %1.").arg(kind.unit));
    }
    return read_number(row[GoalLimit], kind.unit).and_then([&](double limit) -> Result<Threshold> {
        if (limit < 0 || (kind.unit == "%" && limit >= 100)) {
            return bad_input(QObject::tr("The limit cannot be negative, or 100% and more."));
        }
        // Dividing would turn 0.07% into 0.0007000000000000001.
        Threshold goal{.name = kind.name,
                       .limit =
                           kind.unit == "%" ? (QString::number(limit, 'f', 9) + "e-2").toDouble() : limit,
                       .abort = row[GoalEnding] == "1"};
        if (const int measure = row[GoalMeasure].toInt(); measure > 0) {
            goal.figure = step_figures.at(measure - 1);
        }
        if (!goal.is_on_capacity()) {
            const QString scope = row[GoalScope].trimmed();
            goal.step = scope == wide_scopes()[0]   ? QString()
                        : scope == wide_scopes()[1] ? every_request
                                                    : scope;
            const auto time = [](const QString& text) {
                return text.trimmed().isEmpty()
                           ? std::nullopt
                           : std::optional(parse_duration(with_decimal_point(text.trimmed()).value_or(""))
                                               .value_or(-1));
            };
            goal.from_s = time(row[GoalFrom]);
            goal.to_s = time(row[GoalTo]);
        }
        return check_threshold(goal).map([&] { return goal; });
    });
}

void add_goal_table(PlanForm& form) {
    QStringList titles;
    std::ranges::transform(goal_kinds(), std::back_inserter(titles), &GoalKind::title);
    QStringList measures(QObject::tr("whole response"));
    std::ranges::transform(step_figures, std::back_inserter(measures),
                           [](StepFigure each) { return label_of(each); });
    const auto unless_capacity = [](const QString& hint) {
        return [hint](const TableRow& row) {
            return Threshold{goal_kinds().at(row[GoalFigure].toUInt()).name}.is_on_capacity()
                       ? std::nullopt
                       : std::optional(hint);
        };
    };
    form.add_note(QObject::tr("A run passes if it meets every goal, and Results says up to which load they "
                              "hold. p95 is the latency that 95 of 100 stay under. "
                              "A whole VU is one visit with all its steps. In plan files and on the command "
                              "line, goals are called thresholds."));
    form.add_table(
        {"thresholds", QObject::tr("Goals")},
        {{QObject::tr("Goal"), TableColumn::Kind::Choice, 4, fixed_choices(titles)},
         {.title = QObject::tr("Limit"),
          .hint = [](const TableRow& row) { return goal_kinds().at(row[GoalFigure].toUInt()).unit; }},
         {QObject::tr("Of"), TableColumn::Kind::OpenChoice, 5,
          [&document = form.workspace().document()] { return scopes_in(document.plan()); },
          unless_capacity({})},
         {.title = QObject::tr("From second"), .hint = unless_capacity(QObject::tr("the start"))},
         {.title = QObject::tr("To second"), .hint = unless_capacity(QObject::tr("the end"))},
         {QObject::tr("If it is missed"), TableColumn::Kind::Choice, 3,
          fixed_choices({QObject::tr("Go on"), QObject::tr("End the run")})},
         {QObject::tr("Time that counts"), TableColumn::Kind::Choice, 3, fixed_choices(measures)}},
        [](const Plan& plan) {
            TableRows rows;
            for (const Threshold& goal : plan.thresholds) {
                rows << row_of_goal(goal);
                rows.back()[GoalLimit] += ' ' + goal_kinds().at(rows.back()[GoalFigure].toUInt()).unit;
            }
            return rows;
        },
        [](Plan& plan, const TableRows& rows) -> Result<> {
            plan.thresholds.clear();
            if (rows.size() > limits::thresholds) {
                return bad_input(QObject::tr("A plan may have %1 goals.").arg(limits::thresholds));
            }
            return each_row(rows, [&](const TableRow& row) {
                return goal_in(row).map([&](const Threshold& goal) { plan.thresholds.push_back(goal); });
            });
        });
}

void add_judging_fields(PlanForm& form) {
    form.add_number(
        {"expected_rate", QObject::tr("Expected load"),
         QObject::tr("The load that you expect in production. The verdict gives the headroom over it.")},
        optional_number(limits::rate_per_s, 3, QObject::tr("none"), QObject::tr("VU/s")),
        form.at(&Plan::expected_rate));
    form.add_number({"warmup_s", QObject::tr("Warm-up"),
                     QObject::tr("Charted, but left out of the verdict and the goals.")},
                    optional_number(limits::duration_s, 2, QObject::tr("none"), QObject::tr("s")),
                    form.at(&Plan::warmup_s));
}

} // namespace

QWidget* make_goals_page(Workspace& workspace) {
    return make_scroller(make_holder(
        column({make_form_card(workspace, QObject::tr("Goals"), add_goal_table),
                make_form_card(workspace, QObject::tr("What to judge by"), add_judging_fields), Spacer()})));
}

} // namespace kneepoint
