#include "core/engine/compiled_stream.h"

#include "core/plan/parts.h"
#include "core/plan/tree.h"

namespace kneepoint {

CompiledStream::CompiledStream(const StreamOptions& given, const Plan& plan, NodeId step)
    : options(given), until(given.until.isEmpty() ? Pattern() : Pattern(given.until)) {
    for (const Threshold& threshold : plan.thresholds) {
        const std::vector<const Node*> steps = requests_under(plan, threshold);
        // A limit on the latency of several steps together says nothing about one of them.
        const bool is_for_each = threshold.figure || steps.size() == 1 || threshold.step == every_request;
        if (threshold.is_on_latency() && threshold.name != "min_ms" && is_for_each &&
            std::ranges::count(steps, step, &Node::id) > 0) {
            limits.push_back({threshold.figure, from_seconds(std::min(threshold.limit / 1000, 1e6))});
        }
    }
}

} // namespace kneepoint
