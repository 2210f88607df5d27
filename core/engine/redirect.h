#pragma once

#include "core/http/answer_copy.h"
#include "core/http/message.h"

namespace kneepoint {

/// The request that a browser would send next. Nothing unless the answer is a redirect to an HTTP URL.
/// Another origin gets none of the plan's headers but those that only describe the client and the body.
std::optional<MessageParts> redirected(MessageParts parts, int status, const AnswerCopy& answer);

} // namespace kneepoint
