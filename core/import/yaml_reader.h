#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

namespace kneepoint {

/// The first document, with aliases and `<<` written out. Scalars are typed as in YAML 1.2, so `no` and dates
/// stay text.
Result<Value> parse_yaml(const QString& text);

} // namespace kneepoint
