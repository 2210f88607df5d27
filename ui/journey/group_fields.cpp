#include "ui/journey/group_fields.h"

#include "core/plan/limits.h"
#include "ui/journey/plan_form.h"
#include "ui/kit/number_box.h"

namespace kneepoint {

namespace {

void add_setup_fields(PlanForm& form) {
    form.add_choice(
        {"setup.per", QObject::tr("Log in")}, {QObject::tr("Once"), QObject::tr("For each data row")},
        [](const Plan& plan) { return static_cast<int>(plan.setup.setup().per_data_row); },
        [](Plan& plan, int index) { plan.setup.setup().per_data_row = index == 1; });
    auto* period = new NumberBox(0, limits::duration_s, 1, QObject::tr("s"));
    period->allow_none(QObject::tr("never"));
    form.add_number(
        {"setup.refresh_s", QObject::tr("Again in"),
         QObject::tr("Logs in again this often, before the tokens expire.")},
        period, [](const Plan& plan) { return plan.setup.setup().refresh_s; },
        [](Plan& plan, auto value) { plan.setup.setup().refresh_s = value; });
}

void choose_own_loads(Plan& plan, bool own) {
    if (own) {
        give_own_loads(plan);
    } else if (has_own_loads(plan)) {
        share_load(plan, make_load(unit_of(plan), total_profile(plan), shared_arrivals_of(plan)));
    }
}

} // namespace

void add_group_fields(PlanForm& form, const Document& document) {
    const auto in_setup = [&document](const Plan& plan) {
        return !scenario_index_of(plan, document.chosen_id());
    };
    const auto is_named = [=](const Plan& plan) { return !in_setup(plan) && plan.names_scenarios(); };
    const auto node = [&document](auto& plan) -> auto& {
        return plan.scenarios.at(document.scenario_index());
    };
    const auto load = [&document](auto& plan) -> auto& { return load_of(plan, document.scenario_index()); };
    const auto has_own = [=](const Plan& plan) { return node(plan).scenario().own_load() != nullptr; };

    form.only_while(in_setup, [&] { add_setup_fields(form); });
    form.only_while(is_named, [&] {
        form.add_line(
            {"scenario_name", QObject::tr("Scenario")}, [=](const Plan& plan) { return node(plan).name; },
            [=](Plan& plan, const QString& text) {
                node(plan).name = text;
                return Result<>();
            });
        form.add_choice(
            {"scenario_load", QObject::tr("Load"),
             QObject::tr("All scenarios share the drawn profile by weight, or each has its own, drawn on "
                         "the Test page.")},
            {QObject::tr("Shared by weight"), QObject::tr("Each its own")},
            [=](const Plan& plan) { return static_cast<int>(has_own(plan)); },
            [](Plan& plan, int index) { choose_own_loads(plan, index == 1); });
    });
    form.only_while(
        [=](const Plan& plan) { return is_named(plan) && plan.scenarios.size() > 1 && !has_own(plan); },
        [&] {
            form.add_number(
                {"weight", QObject::tr("Weight")}, new NumberBox(0.001, 1e9, 3),
                [=](const Plan& plan) { return node(plan).scenario().weight(); },
                [=](Plan& plan, auto value) { node(plan).scenario().share = Weight{*value}; });
        });
    form.only_while(
        [=](const Plan& plan) {
            return is_named(plan) && has_own(plan) && unit_of(load(plan)) == Unit::Rate;
        },
        [&] {
            form.add_choice(
                {"scenario_arrivals", QObject::tr("Arrivals"),
                 QObject::tr("How this scenario's VUs are spaced.")},
                {QObject::tr("Evenly spaced"), QObject::tr("Random (Poisson)")},
                [=](const Plan& plan) { return static_cast<int>(arrivals_of(load(plan)).spacing); },
                [=](Plan& plan, int index) { set_spacing(load(plan), static_cast<Spacing>(index)); });
        });
    form.only_while(is_named, [&] {
        auto* loops = new NumberBox(0, 1e9, 0);
        loops->allow_none(QObject::tr("usual"));
        form.add_number(
            {"loops", QObject::tr("Loops"),
             QObject::tr("A concurrent user leaves after this many passes, instead of staying to the end. A "
                         "VU of a rate makes this many passes, instead of one.")},
            loops, [=](const Plan& plan) { return node(plan).scenario().loops; },
            [=](Plan& plan, auto value) { node(plan).scenario().loops = value; });
    });
}

} // namespace kneepoint
