#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// HTTP 401 or 403.
bool is_auth_failure(Cause cause);

/// What an overloaded server does, to end a sentence that starts with "it": "queues, then times out".
QString describe_symptoms(const Symptoms& symptoms);

/// "12% failed (mostly timeout)." Empty where none failed.
QString failures_sentence(const Outcomes& outcomes);

/// What to check, where the failures point to a mistake in the plan and not to load. Otherwise empty.
QString likely_cure(const Run& run);

} // namespace kneepoint
