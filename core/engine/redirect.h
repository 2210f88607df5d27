#pragma once

#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

struct RedirectRules {
    /// A 301 or a 302 turns any method into GET, and not only POST.
    bool always_gets = false;
    /// Another origin gets all headers but Host.
    bool keeps_login = false;
};

// By default, another origin gets none of the headers that may hold a credential.

/// The request that a redirect asks for, or nothing if the response is no redirect to an HTTP URL.
std::optional<MessageParts> redirected(MessageParts parts, int status, const Response& response,
                                       RedirectRules rules);

/// The request for a resource that is embedded in a page.
MessageParts request_for_resource(MessageParts page, const QUrl& url);

} // namespace kneepoint
