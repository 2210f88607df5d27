#pragma once

#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

// Another origin gets none of the headers that may hold a credential.

/// The request that a redirect asks for, or nothing if the response is no redirect to an HTTP URL. With
/// `always_gets`, a 301 or a 302 turns any method into GET, and not only POST.
std::optional<MessageParts> redirected(MessageParts parts, int status, const Response& response,
                                       bool always_gets);

/// The request for a resource that is embedded in a page.
MessageParts request_for_resource(MessageParts page, const QUrl& url);

} // namespace kneepoint
