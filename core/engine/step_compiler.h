#pragma once

#include "core/engine/compiled_plan.h"
#include "core/engine/grpc_schemas.h"

namespace kneepoint {

/// Compiles the requests of one plan, which share their endpoints and their files.
class StepCompiler {
public:
    StepCompiler(const Plan& plan, EndpointMaker endpoints, const StopFlag& stop, CompiledPlan& compiled)
        : plan_(plan), endpoints_(std::move(endpoints)), stop_(stop), compiled_(compiled) {}

    /// `previous` is the URL of the request before it in its flow, if any. `scope` gains what it extracts. An
    /// error's field is a key of the request or, if it has a dot, of the plan.
    Result<CompiledStep> compile(NodeId node, const Request& written, const QUrl& previous, bool continues,
                                 Scope& scope);

private:
    // These two adjust the request's checks.
    static Result<> compile_message(Request& request, Scope& scope, CompiledStep& step);
    Result<> compile_call(Request& request, CompiledStep& step);
    Result<std::size_t> endpoint_for(const QUrl& url, const Request& request);
    std::size_t timeout_for(const Request& request);

    const Plan& plan_;
    EndpointMaker endpoints_;
    BodyStore bodies_;
    GrpcSchemas schemas_;
    const StopFlag& stop_;
    CompiledPlan& compiled_;
};

} // namespace kneepoint
