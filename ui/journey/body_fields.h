#pragma once

namespace kneepoint {

class Document;
class PlanForm;

/// The kind of the chosen request's body, and the fields of that kind.
void add_body_fields(PlanForm& form, const Document& document);

} // namespace kneepoint
