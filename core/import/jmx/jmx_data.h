#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint::jmx {

/// Defines the user-defined variables. JMeter evaluates them all before the run, wherever they are in the
/// tree.
void read_variables(const Element& plan, Values& values);

/// Reads the first CSV Data Set, and makes its columns known. A plan has one data file, so any other is
/// reported as unsupported.
DataSource read_data(const Element& plan, const QDir& folder, Values& values);

} // namespace kneepoint::jmx
