#pragma once

#include "core/base/time.h"
#include "core/engine/pattern.h"
#include "core/plan/plan.h"
#include "core/protocols/grpc/schema.h"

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

    /// For a gRPC call, which is read as a stream even if it gives one reply.
    std::optional<GrpcMethod> grpc;
    /// Those that pass. If this is empty, only 0 does.
    std::vector<int> grpc_statuses;
};

} // namespace kneepoint
