#pragma once

#include "core/base/time.h"
#include "core/engine/pattern.h"
#include "core/plan/plan.h"

namespace kneepoint {

struct CompiledStream {
    CompiledStream(const StreamOptions& given, const Plan& plan, NodeId step);

    StreamOptions options;
    Pattern until;

    struct Limit {
        /// Nothing for the step's latency.
        std::optional<StepFigure> figure;
        Nanos most{};
    };
    /// Those of the plan's thresholds that one stream can meet or miss.
    std::vector<Limit> limits;
};

} // namespace kneepoint
