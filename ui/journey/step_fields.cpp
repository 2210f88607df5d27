#include "ui/journey/step_fields.h"

#include "core/plan/limits.h"
#include "core/plan/tree_edits.h"
#include "ui/journey/scenario_fields.h"
#include "ui/journey/tables.h"
#include "ui/kit/number_box.h"
#include "ui/kit/typed_numbers.h"
#include "ui/state/workspace.h"

namespace kneepoint {
namespace {

void add_condition_note(PlanForm& form) {
    form.add_note(QObject::tr("JavaScript, in which values stand by their names, with no ${…}. For example:\n"
                              "state == \"paid\"   ·   response.status == 200   ·   response.json().length > "
                              "0   ·   response.body.includes(title)"));
}

void add_fields(PlanForm& form, const Pause& /*kind*/) {
    add_pause_line(form, {"pause_length", QObject::tr("Pause for")}, form.at(&Pause::length));
    form.add_line({"pause_s", QObject::tr("Or compute it"), QObject::tr("JavaScript that gives the seconds")},
                  form.at(&Pause::expression));
}

void add_fields(PlanForm& form, const Pace& /*kind*/) {
    form.add_number({"pace_s", QObject::tr("One turn in")},
                    new NumberBox(1e-6, limits::think_s, 6, QObject::tr("s")), form.at(&Pace::period_s));
    form.add_choice({"among", QObject::tr("Turns are of")},
                    {QObject::tr("Each user"), QObject::tr("All users together")}, form.at(&Pace::is_shared));
    form.add_line(
        {"clock", QObject::tr("Clock"), QObject::tr("steps with the same name here share their turns")},
        form.at(&Pace::clock));
}

void add_fields(PlanForm& form, const SetValues& /*kind*/) {
    add_name_table(form, {"set", QObject::tr("Values")},
                   {{.title = QObject::tr("Variable"), .hint = fixed_hint(QObject::tr("such as title"))},
                    {.title = QObject::tr("Becomes, in JavaScript"),
                     .stretch = 5,
                     .hint = fixed_hint("\"Order \" + uuid()")}},
                   form.at(&SetValues::values), check_variable_name);
}

void add_fields(PlanForm& form, const Script& /*kind*/) {
    form.add_code({"script", QObject::tr("Script"), "if (response.json().total < 1) fail(\"empty\");"},
                  CodeEditor::Language::Script, form.at(&Script::source));
    form.add_note(QObject::tr(
        "It reads and writes values as vars.name, sees the last response, and may call fail(reason)."));
}

void add_fields(PlanForm& form, const NextRow& /*kind*/) {
    form.add_line(
        {"next_row", QObject::tr("Data file"), QObject::tr("its name on the Data page, such as users.csv")},
        form.at(&NextRow::data));
}

void add_fields(PlanForm& form, const Stop& /*kind*/) {
    form.add_choice({"stop", QObject::tr("Ends")}, {QObject::tr("This user"), QObject::tr("The whole run")},
                    form.at(&Stop::ends_run));
}

void add_fields(PlanForm& form, const If& /*kind*/) {
    form.add_line({"if", QObject::tr("If"), "total > 0"}, form.at(&If::condition));
    add_condition_note(form);
}

void add_fields(PlanForm& form, const Chance& /*kind*/) {
    const auto probability = form.at(&Chance::probability);
    form.add_number({"chance", QObject::tr("Share of the VUs")}, new NumberBox(0, 100, 4, "%"),
                    Binding<double>{[probability](const Plan& plan) { return 100 * probability.get(plan); },
                                    [probability](Plan& plan, double percent) {
                                        probability.set(plan, std::round(percent * 1e4) / 1e6);
                                    }});
}

void add_fields(PlanForm& form, const Branch& /*kind*/) {
    form.only_while(
        [&form](const Plan& plan) { return parent_of(plan, form.node(plan).id)->as<Choose>() != nullptr; },
        [&] {
            form.add_number(
                {"weight", QObject::tr("Weight"), QObject::tr("Against those of the other branches.")},
                new NumberBox(0, 1e9, 3), form.at(&Branch::weight));
        });
}

void add_fields(PlanForm& form, const Repeat& /*kind*/) {
    form.add_number({"repeat_times", QObject::tr("Times")}, new NumberBox(0, limits::rounds, 0),
                    form.at(&Repeat::times));
    form.add_line({"repeat", QObject::tr("Or compute it"), QObject::tr("JavaScript that gives the number")},
                  form.at(&Repeat::expression));
}

void add_fields(PlanForm& form, const Loop& /*kind*/) {
    form.add_line({"until", QObject::tr("Condition"), "response.json().length > 0"},
                  form.at(&Loop::condition));
    form.also_answer_for("while");
    add_condition_note(form);
    form.add_choice({"loop_kind", QObject::tr("Repeat")},
                    {QObject::tr("Until the condition holds"), QObject::tr("While the condition holds")},
                    form.at(&Loop::tests_first));
    form.add_number({"every_s", QObject::tr("Between rounds"),
                     QObject::tr("The VU waits for the server then, so this counts as latency.")},
                    optional_number(limits::think_s, 3, QObject::tr("no wait"), QObject::tr("s")),
                    form.at(&Loop::every_s));
    form.add_number({"max", QObject::tr("Fail after"), QObject::tr("A VU that needs more rounds fails.")},
                    new NumberBox(1, limits::rounds, 0, QObject::tr("rounds")), form.at(&Loop::max));
}

void add_fields(PlanForm& form, const ForEach& /*kind*/) {
    form.add_line(
        {"for_each", QObject::tr("List"), QObject::tr("a variable that holds all matches, such as ids")},
        form.at(&ForEach::list));
    form.add_line({"as", QObject::tr("Call each item")}, form.at(&ForEach::item));
}

void add_fields(PlanForm& form, const Group& /*kind*/) {
    form.add_number({"max_ms", QObject::tr("Fail if slower than")},
                    optional_number(1e9, 3, QObject::tr("no limit"), QObject::tr("ms")),
                    form.at(&Group::max_ms));
}

void add_fields(PlanForm& form, const Scenario& /*kind*/) {
    add_scenario_fields(form);
}

void add_fields(PlanForm& form, const Setup& /*kind*/) {
    add_setup_fields(form);
}

template <typename Kind>
PlanForm* form_for(Workspace& workspace) {
    auto* form = new PlanForm(workspace, PlanForm::chosen(workspace.document(), [](const Node& node) {
                                  return node.as<Kind>() != nullptr;
                              }));
    add_fields(*form, Kind());
    return form;
}

template <typename... Kinds>
std::vector<PlanForm*> forms_for(Workspace& workspace) {
    return {form_for<Kinds>(workspace)...};
}

} // namespace

void add_pause_line(PlanForm& form, const PlanForm::Field& field, const Binding<Think>& pause) {
    form.add_line(
        {field.key, field.label, with_local_mark(QObject::tr("seconds, as in 0.5 or 1-3"))},
        [pause](const Plan& plan) {
            return pause.get(plan) == Think() ? QString() : with_local_mark(text_of(pause.get(plan)));
        },
        [pause](Plan& plan, const QString& text) {
            return with_decimal_point(text).and_then(parse_think).map([&](const Think& think) {
                pause.set(plan, think);
            });
        });
}

void add_common_fields(PlanForm& form) {
    form.add_choice(
        {"on_failure", QObject::tr("After a failure")},
        {QObject::tr("As the step around it"), QObject::tr("The VU ends"), QObject::tr("The VU goes on")},
        form.at(&Node::continues));
    form.add_line({"description", QObject::tr("Description")}, form.at(&Node::description));
    form.add_flag(
        {"once", QObject::tr("Only in a user's first pass"),
         QObject::tr("A concurrent user, or a VU that loops, keeps this step's values and cookies.")},
        form.at(&Node::once));
}

std::vector<PlanForm*> make_step_forms(Workspace& workspace) {
    std::vector<PlanForm*> forms =
        forms_for<Pause, Pace, SetValues, Script, NextRow, Stop, If, Chance, Branch, Repeat, Loop, ForEach,
                  Group, Scenario, Setup>(workspace);
    forms.push_back(new PlanForm(workspace, PlanForm::chosen(workspace.document(), [](const Node& node) {
                                     return is_step(node) && !node.is_request();
                                 })));
    add_common_fields(*forms.back());
    return forms;
}

} // namespace kneepoint
