#pragma once

#include "core/analysis/generator_limits.h"

namespace kneepoint {

/// What a run asked of this machine.
struct GeneratorUse {
    /// For each worker, its mean share of a core.
    std::vector<double> cpu;
    /// The busiest worker's share in its busiest second.
    double peak_cpu = 0;
    std::int64_t peak_connections = 0;
    std::int64_t new_connections = 0;
    std::int64_t peak_descriptors = 0;
};

GeneratorUse generator_use(const Run& run);

/// Short phrases on lateness, CPU, connections, descriptors and ports: of the last whole second while the run
/// is going, and of the whole run afterwards.
QStringList describe_health(const Run& run);

/// "connect 0.1 ms, wait 20 ms", of the mean ok VU. Empty where there is none.
QString describe_phases(const Interval& totals);
QString label_of(double Phases::*phase);

/// The cause and the cure.
QString explain(const GeneratorLimit& limit);

} // namespace kneepoint
