#pragma once

#include "core/metrics/cause.h"

namespace kneepoint {

struct CheckOutcome {
    std::optional<Cause> failure;
    /// Which check failed. It quotes the plan, and nothing of the response.
    QString reason;
    /// A sentence on what the response had instead.
    QString actual;

    QString whole() const { return (reason + ' ' + actual).trimmed(); }
};

} // namespace kneepoint
