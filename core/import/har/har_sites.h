#pragma once

#include "core/import/har/har_entries.h"

namespace kneepoint::har {

/// Finds single sign-on by its protocol and by the way that the browser went. The identity provider may well
/// be within the application's own site.
void mark_single_sign_on(std::vector<Entry>& entries);

/// Where the application's first page is, or else its busiest origin. Empty if there is only an identity
/// provider.
QUrl tested_origin(const std::vector<Entry>& entries);

/// Lists the hosts in `imported`, and returns the entries of those that are chosen.
Result<std::vector<const Entry*>> of_chosen_hosts(const std::vector<Entry>& entries,
                                                  const ImportOptions& options, ImportedPlan& imported);

} // namespace kneepoint::har
