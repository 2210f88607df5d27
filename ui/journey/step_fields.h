#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

/// One form for each kind of node other than a request. Each shows itself while such a node is chosen.
std::vector<PlanForm*> make_step_forms(Workspace& workspace);

/// The fields that every step has.
void add_common_fields(PlanForm& form);
/// Seconds, or a range of them.
void add_pause_line(PlanForm& form, const PlanForm::Field& field, const Binding<Think>& pause);

} // namespace kneepoint
