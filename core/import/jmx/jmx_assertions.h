#pragma once

#include "core/import/jmx/jmx_values.h"

namespace kneepoint::jmx {

/// Adds the assertions among `elements` to the request. Returns script steps for those that `expect` cannot
/// say, which must follow the request directly.
std::vector<Node> add_assertions(const Elements& elements, Values& values, Request& request);

} // namespace kneepoint::jmx
