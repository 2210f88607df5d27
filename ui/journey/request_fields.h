#pragma once

namespace kneepoint {

class Document;
class PlanForm;

/// The fields of the chosen step.
void add_request_fields(PlanForm& form, const Document& document);

} // namespace kneepoint
