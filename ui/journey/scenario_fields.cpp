#include "ui/journey/scenario_fields.h"

#include "core/plan/limits.h"
#include "core/plan/plan_load.h"
#include "ui/journey/tables.h"
#include "ui/kit/number_box.h"

namespace kneepoint {
namespace {

void choose_own_loads(Plan& plan, bool own) {
    if (own) {
        give_own_loads(plan);
    } else if (has_own_loads(plan)) {
        share_load(plan, make_load(unit_of(plan), total_profile(plan), shared_arrivals_of(plan)));
    }
}

void add_share_fields(PlanForm& form) {
    const auto has_own = [&form](const Plan& plan) {
        return form.node(plan).scenario().own_load() != nullptr;
    };
    const auto load = [&form](auto& plan) -> auto& {
        return load_of(plan, *scenario_index_of(plan, form.node(plan).id));
    };
    form.add_choice({"scenario_load", QObject::tr("Load"),
                     QObject::tr("All scenarios share the drawn profile by weight, or each has its own, "
                                 "drawn on the Load page.")},
                    {QObject::tr("Shared by weight"), QObject::tr("Each its own")},
                    Binding<bool>{has_own, choose_own_loads});
    form.only_while([=](const Plan& plan) { return plan.scenarios.size() > 1 && !has_own(plan); },
                    [&] {
                        form.add_number({"weight", QObject::tr("Weight")}, new NumberBox(0.001, 1e9, 3),
                                        Binding<double>{[&form](const Plan& plan) {
                                                            return form.node(plan).scenario().weight();
                                                        },
                                                        [&form](Plan& plan, double weight) {
                                                            form.node(plan).scenario().share = Weight{weight};
                                                        }});
                    });
    form.only_while(
        [=](const Plan& plan) { return has_own(plan) && unit_of(load(plan)) == Unit::Rate; },
        [&] {
            form.add_choice(
                {"scenario_arrivals", QObject::tr("Arrivals")},
                {QObject::tr("Evenly spaced"), QObject::tr("Random (Poisson)")},
                Binding<Spacing>{[=](const Plan& plan) { return arrivals_of(load(plan)).spacing; },
                                 [=](Plan& plan, Spacing spacing) { set_spacing(load(plan), spacing); }});
        });
}

} // namespace

void add_scenario_fields(PlanForm& form) {
    form.only_while([](const Plan& plan) { return !plan.names_scenarios(); },
                    [&] {
                        form.add_note(QObject::tr(
                            "Give it a name, above, and it can have loops, headers and a load of its own."));
                    });
    form.only_while(&Plan::names_scenarios, [&] {
        add_share_fields(form);
        form.add_number({"loops", QObject::tr("Loops"),
                         QObject::tr("A concurrent user leaves after this many passes, instead of staying to "
                                     "the end. A VU of a rate makes this many passes, instead of one.")},
                        optional_number(1e9, 0, QObject::tr("usual")), form.at(&Scenario::loops));
        form.add_choice(
            {"on_failure", QObject::tr("After a failure")},
            {QObject::tr("The VU ends, as usual"), QObject::tr("The VU ends"), QObject::tr("The VU goes on")},
            form.at(&Node::continues));
        form.add_choice({"after_failure", QObject::tr("If that ends a VU")},
                        {QObject::tr("Its user starts another"), QObject::tr("Its user leaves"),
                         QObject::tr("The run ends")},
                        form.at(&Scenario::after_failure));
        form.add_line({"description", QObject::tr("Description")}, form.at(&Node::description));
        form.add_flag({"keep_cookies", QObject::tr("A concurrent user keeps its cookies between passes")},
                      form.at(&Scenario::keeps_cookies));
        form.add_flag({"start_together", QObject::tr("Users who arrive together also start together"),
                       QObject::tr("Otherwise they spread their first passes over one pause.")},
                      form.at(&Scenario::starts_together));
        add_header_table(form, form.at(&Scenario::headers));
    });
}

void add_setup_fields(PlanForm& form) {
    form.add_choice({"per", QObject::tr("Take the steps")},
                    {QObject::tr("Once"), QObject::tr("For each data row")}, form.at(&Setup::per_data_row));
    form.add_number({"refresh_s", QObject::tr("Again every"),
                     QObject::tr("Signs in again this often, before the tokens expire.")},
                    optional_number(limits::duration_s, 1, QObject::tr("never"), QObject::tr("s")),
                    form.at(&Setup::refresh_s));
}

} // namespace kneepoint
