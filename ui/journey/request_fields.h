#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

// Fields of the form's request.

/// The method and the URL, followed by `button`. A curl command that is pasted or typed there goes to
/// `take_curl`.
void add_address_fields(PlanForm& form, QWidget* button,
                        const std::function<void(const QString&, NodeId)>& take_curl);
void add_login_fields(PlanForm& form);
void add_request_options(PlanForm& form);

} // namespace kneepoint
