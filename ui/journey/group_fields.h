#pragma once

namespace kneepoint {

class Document;
class PlanForm;

/// The fields of the scenario or the set-up that has the chosen step.
void add_group_fields(PlanForm& form, const Document& document);

} // namespace kneepoint
