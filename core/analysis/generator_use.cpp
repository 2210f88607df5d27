#include "core/analysis/generator_use.h"

namespace kneepoint {

GeneratorUse generator_use(const Run& run) {
    GeneratorUse use{.new_connections = run.totals.connect_time.count()};
    for (const auto& [source, time] : run.totals.workers) {
        use.cpu.push_back(std::min(1.0, to_seconds(time.cpu) / std::max(run.info.observed_s, 1e-3)));
    }
    for (const Second& second : run.series) {
        use.peak_connections = std::max<std::int64_t>(use.peak_connections, second.health.connections);
        for (const std::uint8_t percent : second.health.cpu_percent) {
            use.peak_cpu = std::max(use.peak_cpu, percent / 100.0);
        }
    }
    use.peak_descriptors = use.peak_connections + run.info.resources.other_descriptors;
    return use;
}

} // namespace kneepoint
