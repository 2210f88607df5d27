#pragma once

#include "core/metrics/run.h"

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

} // namespace kneepoint
