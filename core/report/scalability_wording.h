#pragma once

#include "core/analysis/scalability.h"

namespace kneepoint {

/// "1 user", "20 users"
QString format_users(double users);

/// The coefficients of the Universal Scalability Law, and its peak if that is near the users that were tried.
/// `found` must have a fit.
QString describe_usl(const Scalability& found);

} // namespace kneepoint
