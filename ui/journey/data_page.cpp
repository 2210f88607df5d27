#include "ui/journey/data_files.h"
#include "ui/journey/plan_pages.h"
#include "ui/journey/tables.h"
#include "ui/kit/widgets.h"

namespace kneepoint {
namespace {

/// `cells` are its name, its text, and its kept value if it has one.
Result<> add_variable(Value::Object& variables, const QStringList& cells) {
    const QString name = cells[0].trimmed();
    if (name.isEmpty() || std::ranges::count(variables, name, &Value::Member::name) > 0) {
        return bad_input(name.isEmpty() ? QObject::tr("The variable needs a name.")
                                        : QObject::tr("%1 is given twice. Remove one.").arg(name));
    }
    variables.push_back({name, typed_value(cells[1], cells.value(2))});
    return check_variable_name(name);
}

TableRow cells_of(const Value::Member& variable) {
    return {variable.name, variable.value.text(), kept_value(variable.value)};
}

void add_variable_table(PlanForm& form) {
    form.add_table(
        {"variables", QObject::tr("Variables")},
        {{.title = QObject::tr("Name"), .hint = fixed_hint(QObject::tr("such as base"))},
         {QObject::tr("Value"), TableColumn::Kind::Template, 4, {}, fixed_hint("http://localhost:8080")}},
        [](const Plan& plan) {
            TableRows rows;
            std::ranges::transform(plan.variables, std::back_inserter(rows), cells_of);
            return rows;
        },
        [](Plan& plan, const TableRows& rows) {
            plan.variables.clear();
            return each_row(rows, [&](const TableRow& row) { return add_variable(plan.variables, row); });
        });
    form.add_note(QObject::tr("Write ${name} in a URL, a header or a body. For a password, use ${env:NAME}: "
                              "you are asked for it, and it is never stored."));
}

void add_environment_table(PlanForm& form) {
    form.add_table(
        {"environments", QObject::tr("Environments")},
        {{.title = QObject::tr("Environment"), .hint = fixed_hint(QObject::tr("such as staging"))},
         {QObject::tr("Variable")},
         {QObject::tr("Value there"), TableColumn::Kind::Template, 3}},
        [](const Plan& plan) {
            TableRows rows;
            for (const Environment& environment : plan.environments) {
                for (const Value::Member& variable : environment.variables) {
                    rows << TableRow{environment.name} + cells_of(variable);
                }
                if (environment.variables.empty()) {
                    rows << TableRow{environment.name, {}, {}};
                }
            }
            return rows;
        },
        [](Plan& plan, const TableRows& rows) {
            std::vector<Environment>& all = plan.environments;
            all.clear();
            return each_row(rows, [&](const TableRow& row) -> Result<> {
                const QString name = row[0].trimmed();
                if (name.isEmpty()) {
                    return bad_input(QObject::tr("The environment needs a name."));
                }
                const auto known = std::ranges::find(all, name, &Environment::name);
                Environment& environment = known != all.end() ? *known : all.emplace_back(Environment{name});
                return (row[1] + row[2]).isEmpty() ? Result<>()
                                                   : add_variable(environment.variables, row.mid(1));
            });
        });
    form.also_answer_for("environment");
    form.add_note(QObject::tr("Other values for the variables, for each place where the service runs. Choose "
                              "one in the bar at the top."));
}

} // namespace

QWidget* make_data_page(Workspace& workspace) {
    return make_scroller(make_holder(row(
        {{column({make_form_card(workspace, QObject::tr("Variables"), add_variable_table),
                  make_form_card(workspace, QObject::tr("Environments"), add_environment_table), Spacer()}),
          1},
         {make_card(column({new DataFiles(workspace)})), 1}})));
}

} // namespace kneepoint
