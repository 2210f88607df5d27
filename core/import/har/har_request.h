#pragma once

#include "core/import/har/har_entries.h"

namespace kneepoint::har {

using KeepsCookie = std::function<bool(const QString& name)>;

/// The request as it was recorded, with no placeholder and no check.
Request request_of(const Entry& entry, const KeepsCookie& keeps_cookie, ImportedPlan& imported);

/// An entry on its way into the plan.
struct Step {
    const Entry* entry = nullptr;
    Request request;
    QString name;
    /// The index of the last step whose response it takes a value from.
    std::optional<std::size_t> last_source;
    bool sends_password = false;
};

} // namespace kneepoint::har
