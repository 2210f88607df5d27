#pragma once

#include "core/import/jtl/sample.h"
#include "core/metrics/cause.h"

namespace kneepoint::jtl {

/// Why a failed sample failed, from its response code and JMeter's messages.
Cause cause_of(const Fields& failed);

/// Set where JMeter's own machine could not send the sample, which then says nothing of the server.
std::optional<Drop> drop_of(const Fields& failed);

/// The reason to show in an example: the assertion's message, or else the response's, with secrets masked.
QString reason_of(const Fields& failed);

} // namespace kneepoint::jtl
