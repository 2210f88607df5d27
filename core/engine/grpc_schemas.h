#pragma once

#include "core/engine/request_template.h"
#include "core/net/endpoint.h"
#include "core/protocols/grpc/schema.h"

namespace kneepoint {

/// Finds the methods that one plan calls. It reads each file, and asks each server for a service, only once.
class GrpcSchemas {
public:
    /// `call` is the request as compiled. Without a file this blocks, and asks `endpoint` by reflection.
    Result<GrpcMethod> method_of(const GrpcOptions& options, const RequestTemplate& call,
                                 const Endpoint& endpoint, const StopFlag& stop);

private:
    std::map<QString, GrpcSchema> known_;
};

/// For the editor: the services in the step's file or, without one, all that its server tells of.
Result<GrpcSchema> schema_of_step(const Plan& plan, NodeId step, const QProcessEnvironment& environment,
                                  const StopFlag& stop);

} // namespace kneepoint
