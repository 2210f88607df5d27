#pragma once

namespace kneepoint {

class PlanForm;

/// The kind of the request's body, and the fields of that kind.
void add_body_fields(PlanForm& form);

} // namespace kneepoint
