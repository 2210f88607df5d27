#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/plan.h"

namespace kneepoint::jmx {

/// An HTTP sampler with the defaults, headers, cookies and logins in its `scope`, nearest first. Its proxy
/// goes to `plan`, which has only one.
Request request_of(const Element& sampler, const Elements& scope, const QDir& folder, Values& values,
                   Plan& plan);

} // namespace kneepoint::jmx
