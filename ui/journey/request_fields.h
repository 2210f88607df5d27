#pragma once

namespace kneepoint {

class Document;
class PlanForm;

/// Adds the fields of the chosen step, except its method and URL.
void add_request_fields(PlanForm& form, const Document& document);

} // namespace kneepoint
