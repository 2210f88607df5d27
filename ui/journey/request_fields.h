#pragma once

namespace kneepoint {

class Document;
class PlanForm;

/// Adds the fields of the chosen request, except its method and URL.
void add_request_fields(PlanForm& form, const Document& document);

/// The settings of the scenario, or of the set-up, that the chosen request is in.
void add_group_fields(PlanForm& form, const Document& document);

} // namespace kneepoint
