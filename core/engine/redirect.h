#pragma once

#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

/// The request that a browser would send next. Nothing unless the answer is a redirect to an HTTP URL.
/// Another origin gets none of the plan's headers but those that only describe the client and the body.
std::optional<MessageParts> redirected(MessageParts parts, int status, const Response& response);

} // namespace kneepoint
