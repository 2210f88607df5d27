#pragma once

#include "core/plan/node.h"

namespace kneepoint {

/// The names of the values that a step gives or may change, without those of the steps below it.
QStringList names_given_by(const Node& node);
/// The same with the steps below it.
QStringList names_given_within(const Node& node);

} // namespace kneepoint
