#pragma once

#include "core/engine/vu.h"

namespace kneepoint {

struct CompiledPlan;

// These functions make text for display, without any control characters that the server sent.

/// The headers, an empty line and the start of the body.
QString text_of(const Response& response);
/// The method and the URL, the headers, and the start of the body, with `secrets` masked.
QString text_of(const MessageParts& request, const QStringList& secrets);
QString printable(const QByteArray& bytes);

/// The response to the VU's current step, fit to be shared: without secrets, the VU's cookies and values, or
/// what it repeats of the request.
Example example_of(const Vu& vu, const CompiledPlan& compiled, const CheckOutcome& outcome);

} // namespace kneepoint
