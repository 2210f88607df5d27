#pragma once

#include "core/analysis/generator_limits.h"
#include "core/analysis/generator_use.h"

namespace kneepoint {

/// Short phrases on lateness, CPU, connections, descriptors and ports: of the last whole second while the run
/// is going, and of the whole run afterwards.
QStringList describe_health(const Run& run);

/// "connect 0.1 ms, wait 20 ms", of the mean ok VU. Empty where there is none.
QString describe_phases(const Interval& totals);
QString label_of(double Phases::*phase);

/// The cause and the cure.
QString explain(const GeneratorLimit& limit);

} // namespace kneepoint
