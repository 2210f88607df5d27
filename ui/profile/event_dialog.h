#pragma once

#include "core/plan/plan.h"

class QWidget;

namespace kneepoint {

/// Lets the user change the event at `index`, or with no index add one at `time_s`. Gives the plan with the
/// change, which may be the event's removal, or nothing on Cancel.
std::optional<Plan> edit_event(QWidget* parent, Plan plan, std::optional<std::size_t> index, double time_s);

} // namespace kneepoint
