#pragma once

#include "core/import/jmx/jmx_report.h"

#include <QDir>

namespace kneepoint::jmx {

/// A copy of the plan in which each Module and Include Controller has what it names as its children. It has
/// no disabled elements and no fragments.
Element with_modules(const Element& plan, const QDir& folder, Report& report);

} // namespace kneepoint::jmx
