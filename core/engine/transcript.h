#pragma once

#include "core/engine/vu.h"
#include "core/net/connection.h"
#include "core/plan/plan.h"

namespace kneepoint {

struct CompiledPlan;

// Text for people, with no control characters from the server.

/// The headers, an empty line and the start of the body.
QString text_of(const Response& response);
/// The method and the URL, the headers, and the start of the body, with `secrets` masked.
QString text_of(const MessageParts& request, const QStringList& secrets);
QString printable(const QByteArray& bytes);

/// What the VU's current step got, without cookies, extracted values, data cells or the plan's secrets.
Example example_of(const Vu& vu, const CompiledPlan& compiled, Cause cause, const QString& reason);

/// Why a request got no answer, and what to check.
QString explain(const Ending& ending, const QUrl& url, const Plan& plan);

} // namespace kneepoint
