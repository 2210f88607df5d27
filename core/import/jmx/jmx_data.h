#pragma once

#include "core/import/jmx/jmx_values.h"
#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint::jmx {

/// Defines the user-defined variables. Wherever they stand, JMeter works them all out before the run.
void read_variables(const Element& plan, Values& values);

/// The first CSV Data Set, whose columns become known. A plan has one data file, so any other is listed.
DataSource read_data(const Element& plan, const QDir& folder, Values& values);

} // namespace kneepoint::jmx
