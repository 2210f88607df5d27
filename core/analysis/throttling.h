#pragma once

#include "core/analysis/observation.h"

namespace kneepoint {

constexpr Cause too_many_requests = http_cause(429);

/// Whether the server says by this failure that a rate limit refused the request. Load is then the cause, and
/// never a fault or an outage.
constexpr bool is_throttling(Cause cause) {
    constexpr int grpc_resource_exhausted = 8;
    return cause == too_many_requests || cause == grpc_cause(grpc_resource_exhausted);
}

std::int64_t count_throttled(const CauseCounts& failures);
bool was_throttled(const RequestFlow& flow, Stretch stretch);

/// The end of the last of the first `seconds` in which a step was throttled, or 0.
std::size_t last_throttled(const Observation& seen, std::size_t seconds);

/// Whether all of a step's requests were throttled for a while. What the server served until then was an
/// allowance, not a rate.
bool quota_ran_out(const Observation& seen);

} // namespace kneepoint
