#pragma once

#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

/// The request that a browser would send next, or nothing unless the response redirects to an HTTP(S) URL. A
/// request to another origin keeps only the User-Agent, Content-Type and Accept* headers.
std::optional<MessageParts> redirected(MessageParts parts, int status, const Response& response);

} // namespace kneepoint
