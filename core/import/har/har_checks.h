#pragma once

#include "core/import/har/har_request.h"

namespace kneepoint::har {

/// Makes checks of what showed in the recording that each step succeeded. A recorded failure that would hide
/// the server's own is no check.
void add_checks(std::vector<Step>& steps, ImportedPlan& imported);

} // namespace kneepoint::har
