#pragma once

namespace kneepoint {

class PlanForm;

void add_scenario_fields(PlanForm& form);
void add_setup_fields(PlanForm& form);

} // namespace kneepoint
