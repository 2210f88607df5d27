#pragma once

#include "core/import/har/har_request.h"

namespace kneepoint::har {

/// Gives the steps their names, and replaces the values that would be dead in a replay. One that an earlier
/// response has is extracted there. A login, and any other credential, becomes a column of a data file. What
/// else looks dynamic is listed.
void correlate(std::vector<Step>& steps, ImportedPlan& imported);

} // namespace kneepoint::har
