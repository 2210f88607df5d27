#pragma once

namespace kneepoint {

class Document;
class PlanForm;

/// The parts of the chosen request, but for its method and URL.
void add_request_fields(PlanForm& form, const Document& document);

/// The settings of the scenario, or of the set-up, that the chosen request is in.
void add_group_fields(PlanForm& form, const Document& document);

} // namespace kneepoint
