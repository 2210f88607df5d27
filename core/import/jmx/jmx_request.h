#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint::jmx {

/// An HTTP sampler with the defaults, headers, cookies and logins in its scope. Its timeout and its proxy go
/// to `plan`, which has one of each.
Request request_of(const Element& sampler, const InScope& scope, const QDir& folder, Values& values,
                   Plan& plan);

} // namespace kneepoint::jmx
