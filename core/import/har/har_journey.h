#pragma once

#include "core/import/har/har_request.h"

#include <span>

namespace kneepoint::har {

/// A group for each page, with the requests that overlapped in parallel, and the pauses between them. The
/// steps are those from `first` on.
std::vector<Node> journey_of(std::span<const Step> steps, std::size_t first, bool has_pauses);

} // namespace kneepoint::har
