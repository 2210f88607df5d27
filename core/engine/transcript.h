#pragma once

#include "core/engine/vu.h"

namespace kneepoint {

struct Script;

// Text for people, with no control characters from the server.

/// The headers, an empty line and the start of the body.
QString text_of(const AnswerCopy& answer);
/// The method and the URL, the headers, and the start of the body.
QString text_of(const MessageParts& request);
QString printable(const QByteArray& bytes);

/// What the VU's current step got, without cookies, extracted values, data cells or the plan's secrets.
Example example_of(const Vu& vu, const Script& script, Cause cause, const QString& reason);

} // namespace kneepoint
