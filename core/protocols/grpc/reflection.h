#pragma once

#include "core/base/result.h"

#include <functional>
#include <optional>

namespace kneepoint {

/// Sends framed messages to a method's path. Gives the framed replies, or nothing if the server has no such
/// method.
using GrpcCaller =
    std::function<Result<std::optional<QByteArray>>(const QString& path, const std::string& frames)>;

/// Asks a server for the files that define `service`, or with none all its services, and for their imports.
/// Gives a serialised `FileDescriptorSet`. An error's message is the end of a sentence.
Result<QByteArray> reflect(const QString& service, const GrpcCaller& call);

} // namespace kneepoint
